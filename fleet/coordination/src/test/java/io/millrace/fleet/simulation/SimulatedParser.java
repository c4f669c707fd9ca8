package io.millrace.fleet.simulation;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.RejectFile;
import io.millrace.chunk.Chunk;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.List;
import java.util.function.Function;

/** Stands for the connector and the parser. Each record asks it to read on in a stream or a job. */
final class SimulatedParser implements Stage {
  private static final long PERIOD_MILLIS = 10_000;

  private final StageContext context;
  private final PrefixedStore<Long> positions;
  private final Model model;
  private final Function<PipelineId, Long> openEpochs;

  SimulatedParser(StageContext context, Model model, Function<PipelineId, Long> openEpochs) {
    this.openEpochs = openEpochs;
    this.context = context;
    this.model = model;
    positions = context.store("position", Long.class);
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Plan plan && plan.id().isJob()) {
      plan(model.job(plan.id()));
    } else if (frame.message() instanceof Message.Plan poll) {
      poll(poll.id(), offset);
    } else if (frame.message() instanceof Message.Lane lane) {
      SimulatedJob.Split split = model.job(lane.id()).splits().get(lane.shards());
      Counts counts = parse(rows(lane.id()), Deadline.NONE, split).plus(Counter.SPLITS_FINISHED, 1);
      context.report(new Report.Counted(lane.id(), counts, Findings.NONE, null));
    }
  }

  private void plan(SimulatedJob job) {
    Counts splits = Counts.of(Counter.SPLITS_PLANNED, job.splits().size());
    context.report(
        new Report.Planned(
            job.id(),
            splits,
            job.appends(),
            Long.MAX_VALUE,
            null,
            null,
            job.replayed(),
            job.plan()));
    model.planned(job.id());
    for (int split = 0; split < job.splits().size(); split++) {
      context.send(
          Topic.SPLITS, split, new Message.Lane(job.id(), List.of(), Chunk.Place.START, 0, split));
    }
  }

  private void poll(PipelineId stream, long record) {
    long from = requireNonNullElse(positions.get(stream.key()), 0L);
    List<Event> log = model.topic(stream, context.partition());
    if (from == log.size()) {
      return;
    }
    positions.put(stream.key(), (long) log.size());
    long now = context.clock().millis();
    // A partition that is behind has an epoch of its own, which may come before a live one or
    // after.
    Deadline deadline =
        record % 4 == 0
            ? new Deadline(now + PERIOD_MILLIS, false)
            : Deadline.endOfPeriod(now, PERIOD_MILLIS);
    Long open = deadline.firm() ? openEpochs.apply(stream) : null;
    BlockContext rows =
        open != null
            ? rows(stream).inOpenEpoch(open)
            : rows(stream).inEpoch(deadline.firm() ? deadline.at() : now / (4 * PERIOD_MILLIS) + 1);
    SimulatedJob.Split split = SimulatedJob.Split.firstReading(log.subList((int) from, log.size()));
    Counts counts = parse(rows, deadline, split);
    List<OpenSegment.Key> segments =
        split.good().stream()
            .flatMap(event -> rows.openSegment(event.hour()).stream())
            .distinct()
            .toList();
    OffsetRange read =
        new OffsetRange("events", "id", context.partition(), from, log.size(), rows.epoch());
    context.report(new Report.Counted(stream, counts, Findings.NONE, read, segments));
  }

  private static BlockContext rows(PipelineId id) {
    return new BlockContext(id, 0, 100, PERIOD_MILLIS, null, 0, null, null, null, false);
  }

  private Counts parse(BlockContext rows, Deadline deadline, SimulatedJob.Split split) {
    PipelineId id = rows.id();
    int bad = split.bad().size();
    int read = split.good().size() + bad;
    Counts counts =
        Counts.of(Counter.READ, read).plus(Counter.READ_AGAIN, id.isReplay() ? read : 0);
    for (List<Event> block : Multimaps.asMap(Multimaps.index(split.good(), Event::hour)).values()) {
      Hop hop = block.get(0).number() % 3 == 0 ? Hop.ROLLED_UP : Hop.PARSED;
      counts = counts.plus(SimulatedMerger.send(context, hop, rows, deadline, block));
    }
    if (bad == 0) {
      return counts;
    }
    BlockContext rejects =
        BlockContext.ofRejects(
            id, rows.epoch(), new BlockContext.Rejects(RejectFile.Kind.EVENTS, split.rejecter()));
    return counts
        .plus(SimulatedMerger.send(context, Hop.ROLLED_UP, rejects, deadline, split.bad()))
        .plus(Counter.REJECTED, bad)
        .plus(Counter.REJECTS_SENT, bad);
  }
}
