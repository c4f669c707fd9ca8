package io.millrace.fleet.simulation;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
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

/** Stands for the connector and the parser. Each record asks it to read on in a stream or a job. */
final class SimulatedParser implements Stage {
  private static final long PERIOD_MILLIS = 10_000;

  private final StageContext context;
  private final PrefixedStore<Long> positions;
  private final Model model;

  SimulatedParser(StageContext context, Model model) {
    this.context = context;
    this.model = model;
    positions = context.store("position", Long.class);
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Plan plan && plan.id().isJob()) {
      plan(plan.id());
    } else if (frame.message() instanceof Message.Plan poll) {
      poll(poll.id(), offset);
    } else if (frame.message() instanceof Message.Lane lane) {
      List<Event> split = model.splitsOf(lane.id()).get(lane.shards());
      Counts counts = parse(lane.id(), 0, Deadline.NONE, split).plus(Counter.SPLITS_FINISHED, 1);
      context.report(new Report.Counted(lane.id(), counts, Findings.NONE, null));
    }
  }

  private void plan(PipelineId job) {
    int splits = model.splitsOf(job).size();
    context.report(
        new Report.Planned(
            job,
            Counts.of(Counter.SPLITS_PLANNED, splits),
            model.appends(job),
            Long.MAX_VALUE,
            null,
            null,
            null,
            null));
    model.planned(job);
    for (int split = 0; split < splits; split++) {
      context.send(
          Topic.SPLITS, split, new Message.Lane(job, List.of(), Chunk.Place.START, 0, split));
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
    long epoch = deadline.firm() ? deadline.at() : now / (4 * PERIOD_MILLIS) + 1;
    Counts counts = parse(stream, epoch, deadline, log.subList((int) from, log.size()));
    OffsetRange read =
        new OffsetRange("events", "id", context.partition(), from, log.size(), epoch);
    context.report(new Report.Counted(stream, counts, Findings.NONE, read));
  }

  private Counts parse(PipelineId id, long epoch, Deadline deadline, List<Event> events) {
    BlockContext of = new BlockContext(id, 0, 100, PERIOD_MILLIS, null, epoch, null, null, null);
    Counts counts = Counts.of(Counter.READ, events.size());
    for (List<Event> block : Multimaps.asMap(Multimaps.index(events, Event::hour)).values()) {
      Hop hop = block.get(0).number() % 3 == 0 ? Hop.ROLLED_UP : Hop.PARSED;
      counts = counts.plus(SimulatedMerger.send(context, hop, of, deadline, block));
    }
    return counts;
  }
}
