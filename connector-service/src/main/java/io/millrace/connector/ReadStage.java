package io.millrace.connector;

import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Split;
import io.millrace.chunk.StartOverException;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Faults;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sends on what has been read of a lane, and then sends itself what is left of the lane.
 *
 * <p>The chunks and the new position commit together, so whichever replica takes the next step
 * repeats nothing and skips nothing.
 */
final class ReadStage implements Stage {
  /** A job waits while this much of it is unparsed, so that it cannot flood the broker. */
  private static final long MAX_UNPARSED_BYTES = 96 << 20;

  /** Further lanes wait for their turn. */
  private static final int MAX_OPEN_LANES = 6;

  private final StageContext context;
  private final KnownJobs jobs;
  private final MeterRegistry metrics;
  private final Problems problems;
  private final Workers workers;
  private final Planner planner;
  private final Map<Key, LaneReader> readers = new HashMap<>();

  /** A lane is known by its last split, which it keeps to the end. */
  private record Key(PipelineId job, int lastSplit) {}

  ReadStage(
      StageContext context,
      KnownJobs jobs,
      Workers workers,
      MeterRegistry metrics,
      Problems problems) {
    this.jobs = jobs;
    this.metrics = metrics;
    this.problems = problems;
    this.context = context;
    this.workers = workers;
    planner = new Planner(context, jobs, workers);
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Plan plan) {
      planner.handle(plan);
      context.commitSoon();
    } else if (frame.message() instanceof Message.Lane lane) {
      Key key = new Key(lane.id(), lane.splits().get(lane.splits().size() - 1).ordinal());
      if (readers.size() == MAX_OPEN_LANES && !readers.containsKey(key)) {
        context.send(Topic.SPLITS, context.partition(), lane);
        return;
      }
      Message.Lane rest = advance(key, lane, offset + context.partition());
      if (rest != null) {
        context.send(Topic.SPLITS, context.partition(), rest);
      } else {
        Optional.ofNullable(readers.remove(key)).ifPresent(LaneReader::close);
      }
      context.commitSoon();
    }
  }

  /** A transaction that is aborted closes the stage too, so no reader is ever ahead of its lane. */
  @Override
  public void close() {
    planner.close();
    readers.values().forEach(LaneReader::close);
  }

  /** Returns what is left of the lane, if anything. */
  private Message.@Nullable Lane advance(Key key, Message.Lane lane, long firstSlot) {
    PipelineState state = jobs.state(lane.id());
    if (state.hasFailed()) {
      report(lane.id(), Counts.of(Counter.SPLITS_FINISHED, lane.splits().size()));
      return null;
    }
    Split first = lane.splits().get(0);
    if (state.pending(Hop.RAW) > MAX_UNPARSED_BYTES
        || (first.isClosing() && state.counts().get(Counter.SPLITS_FINISHED) < first.ordinal())) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(workers.patienceMillis()));
      return lane;
    }
    Pipeline pipeline;
    try {
      pipeline = jobs.pipeline(lane.id());
    } catch (RuntimeException | Error e) {
      Faults.rethrowUnlessOwn(e);
      Counts all = Counts.of(Counter.SPLITS_FINISHED, lane.splits().size());
      context.report(
          new Report.Failed(lane.id(), all, "its spec cannot be run: " + Problems.describe(e)));
      return null;
    }
    if (first.isClosing() && state.failure(pipeline.tuning()).isPresent()) {
      report(lane.id(), Counts.of(Counter.SPLITS_FINISHED, 1));
      return null;
    }
    List<LaneReader.Item> items =
        readers.computeIfAbsent(key, same -> new LaneReader(lane, jobs, workers, problems)).take();
    ChunkSender sender = new ChunkSender(context, firstSlot);
    Message.Lane rest = step(pipeline, lane, items, sender);
    sender.flush();
    return rest;
  }

  private Message.@Nullable Lane step(
      Pipeline pipeline, Message.Lane start, List<LaneReader.Item> items, ChunkSender sender) {
    PipelineId id = start.id();
    Message.Lane lane = start;
    Counts counts = Counts.NONE;
    // What a sink has taken cannot be discarded, so its job never starts over.
    boolean hasSink = pipeline.destination() instanceof Sink;

    for (Iterator<LaneReader.Item> next = items.iterator();
        next.hasNext() && !lane.splits().isEmpty(); ) {
      LaneReader.Item item = next.next();
      Split split = lane.splits().get(0);
      if (item instanceof LaneReader.Read read) {
        long counted = Math.min(split.bytes(), read.storedBytes());
        counts =
            counts
                .plus(pass(pipeline, lane, read, sender))
                .plus(Counter.FILE_BYTES_READ, counted - lane.bytesCounted());
        lane = new Message.Lane(id, lane.splits(), read.next(), counted, lane.shards());
      } else if (item instanceof LaneReader.Failed failed) {
        context.report(
            new Report.Failed(
                id,
                counts.plus(Counter.SPLITS_FINISHED, lane.splits().size()),
                (hasSink ? "cannot load " : "cannot read ")
                    + split.name()
                    + ": "
                    + Problems.describe(failed.cause()),
                !hasSink && failed.cause() instanceof StartOverException));
        return null;
      } else {
        counts =
            counts
                .plus(Counter.SPLITS_FINISHED, 1)
                .plus(Counter.FILE_BYTES_READ, split.bytes() - lane.bytesCounted());
        lane =
            new Message.Lane(
                id,
                lane.splits().subList(1, lane.splits().size()),
                Chunk.Place.START,
                0,
                lane.shards());
      }
    }
    if (!items.isEmpty()) {
      report(id, counts);
    }
    return lane.splits().isEmpty() ? null : lane;
  }

  /** Sends a chunk to the parsers or, if it has been loaded, reports what became of it. */
  private Counts pass(
      Pipeline pipeline, Message.Lane lane, LaneReader.Read read, ChunkSender sender) {
    Chunk chunk = read.chunk();
    if (read.loaded() != null) {
      new Tally(metrics, context, lane.id())
          .report(pipeline, read.loaded(), Tally.loaded(read.loaded()));
      return Counts.of(Counter.INPUT_BYTES, chunk.bytes().length);
    }
    if (chunk.place().framing() instanceof Framing.Block) {
      return passBlock(lane.id(), Frame.decode(chunk.bytes()));
    }
    Split split = lane.splits().get(0);
    sender.send(
        new Message.RawChunk(
            lane.id(), split.name(), split.ordinal(), chunk.place(), lane.shards()),
        chunk.bytes());
    return Counts.of(Counter.RAW_BYTES_SENT, chunk.bytes().length);
  }

  /** A block that could not be merged needs no parser. */
  private Counts passBlock(PipelineId replay, Frame block) {
    Message.Run run = (Message.Run) block.message();
    context.send(
        Topic.ROLLED_UP,
        run.interval().hashCode(),
        new Message.Run(
            run.flow().replayedBy(replay),
            run.interval(),
            run.rows(),
            run.columns(),
            run.events(),
            Deadline.NONE),
        block.payloadBytes());
    return Counts.of(Counter.READ, run.events())
        .plus(Counter.READ_AGAIN, run.events())
        .plus(Counter.ROLLED_UP_SENT, run.events());
  }

  private void report(PipelineId id, Counts counts) {
    context.report(new Report.Counted(id, counts, Findings.NONE, null));
  }
}
