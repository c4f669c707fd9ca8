package io.millrace.parser;

import com.google.common.math.LongMath;
import io.millrace.catalog.OpenSegment;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Block;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.druid.time.Granularity;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.Router;
import io.millrace.fleet.window.Window;
import io.millrace.ingest.BlockJoiner;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeBuckets;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Parses one pipeline's input in one task, and sends on blocks, rejects and counts. */
final class Parser implements Destination {
  private static final int MAX_SEGMENTS_PER_BLOCK = 16;

  /** What is gathered is cut in one transaction, so it spans only about this many. */
  private static final long SEGMENTS_PER_ERA = 1 << 10;

  /** A block that spans more segments than this is scattered, and left for a writer to cut. */
  private static final int MAX_SEGMENTS_TO_CUT = 200;

  /** A job can fill no more eras than this with segments, so beyond it gathering gains little. */
  private static final int MAX_ERAS = 100;

  private final Tally tally;
  private final Router router;
  private final Pipeline pipeline;
  private final BlockContext blocks;
  private final Ingester ingester;
  private final Clock clock;
  private final Set<OpenSegment.Key> opened = new LinkedHashSet<>();
  private Counts sent = Counts.NONE;
  private long rowsSent;

  /** How blocks go on. */
  private record Route(
      BlockContext context, Deadline deadline, int shards, @Nullable LiveOrigin live) {}

  /** A chunk of a job's input. */
  record Part(Message.RawChunk raw, byte[] bytes) {
    static long bytesOf(List<Part> parts) {
      return parts.stream().mapToLong(part -> part.bytes.length).sum();
    }
  }

  Parser(
      StageContext context,
      Pipeline pipeline,
      BlockContext blocks,
      Ingester ingester,
      Tally tally) {
    this.pipeline = pipeline;
    this.blocks = blocks;
    this.ingester = ingester;
    this.tally = tally;
    router = new Router(context);
    clock = context.clock();
  }

  @Override
  public Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public long rowsSent() {
    return rowsSent;
  }

  /**
   * Parses chunks of a job. A stream would wait for what its format needs, but others share this
   * task, so this throws once it has waited for a while.
   */
  void parse(List<Part> parts, Duration longestWait) {
    sent = Counts.NONE;
    List<Outcome> outcomes = new ArrayList<>();
    try (WaitLimit limit = new WaitLimit(longestWait)) {
      int shards = parts.get(0).raw.shards();
      BlockJoiner joined = new BlockJoiner(block -> limit.exempt(() -> route(block, shards)));
      for (Part part : parts) {
        Message.RawChunk raw = part.raw;
        outcomes.add(
            ingester.ingestUnsplit(
                raw.file(), raw.ordinal(), new Chunk(raw.place(), part.bytes), joined));
      }
      joined.flush();
    }
    long bytes = Part.bytesOf(parts);
    Counts input = Counts.of(Counter.RAW_BYTES_RECEIVED, bytes).plus(Counter.INPUT_BYTES, bytes);
    tally.report(pipeline, Outcome.sum(outcomes), sent.plus(input));
  }

  /** What became of the events that were sent on before {@link #parse} threw. */
  Counts unreported() {
    return sent.plus(
        Counter.READ, sent.get(Counter.PARSED_SENT) + sent.get(Counter.ROLLED_UP_SENT));
  }

  @Override
  public void take(PolledRecords pack, Poll poll) {
    sent = Counts.of(Counter.INPUT_BYTES, pack.start(pack.count()) - pack.start(0));
    OffsetRange consumed = poll.consumed();
    Route route =
        new Route(
            poll.open() ? blocks.inOpenEpoch(consumed.epoch()) : blocks.inEpoch(consumed.epoch()),
            poll.deadline(),
            poll.shards(),
            pipeline.canBeLive() && poll.deadline().firm()
                ? new LiveOrigin(consumed.source(), consumed.from(), clock.millis(), null)
                : null);
    opened.clear();
    Outcome outcome = ingester.ingestUnsplit(pack, block -> route(block, route));
    tally.report(pipeline, outcome, sent, consumed, poll.deadline(), List.copyOf(opened));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(ingester);
  }

  /**
   * A block that would be cut into slivers goes whole to the roll-up service, which gathers many
   * before it cuts.
   */
  private void route(Block block, int shards) {
    Map<Interval, Rows> segments = buckets().split(block);
    Granularity granularity = buckets().segments();
    if (granularity == null || segments.size() <= MAX_SEGMENTS_PER_BLOCK) {
      segments.forEach(sink(new Route(blocks, Deadline.NONE, shards, null))::accept);
      return;
    }
    Interval some = segments.keySet().iterator().next();
    long era =
        SEGMENTS_PER_ERA
            * LongMath.ceilingPowerOfTwo(Math.min(some.end() - some.start(), 1L << 32));
    Map<Interval, Rows> eras = block.byTime(time -> new Interval(time & -era, (time & -era) + era));
    BlockContext uncut = blocks.toBeSplitBy(granularity.json());
    if (eras.size() > MAX_ERAS && isScattered(segments)) {
      sendWhole(block, uncut, Deadline.NONE);
    } else {
      eras.forEach(sink(new Route(uncut, Deadline.NONE, shards, null))::accept);
    }
  }

  /** Sends on a block of a stream. */
  private void route(Block block, Route route) {
    Map<Interval, Rows> segments = buckets().split(block);
    Granularity granularity = buckets().segments();
    if (granularity != null && isScattered(segments)) {
      sendWhole(block, route.context.toBeSplitBy(granularity.json()), route.deadline);
    } else {
      segments.forEach(sink(route)::accept);
    }
  }

  private boolean isScattered(Map<Interval, Rows> segments) {
    return segments.size() > MAX_SEGMENTS_TO_CUT && blocks.partitioning() == null;
  }

  /**
   * Countless small records would stand in the way of every datasource that shares a partition. So
   * a scattered block goes to a writer in order of time, to be cut on its datasource's own thread.
   */
  private void sendWhole(Block block, BlockContext uncut, Deadline deadline) {
    Window.Key key = new Window.Key(uncut, Interval.ETERNITY);
    sent =
        sent.plus(
            Counter.ROLLED_UP_SENT, router.toWriter(key, block.inTimeOrder(), deadline, null));
  }

  private TimeBuckets buckets() {
    return pipeline.segments().buckets();
  }

  /** Rows that do not roll up have no use for the roll-up service, and go straight to a writer. */
  private Ingester.Sink sink(Route route) {
    return (interval, rows) -> {
      Window.Key key = new Window.Key(route.context, interval);
      route.context.openSegment(interval).ifPresent(opened::add);
      rowsSent += rows.count();
      sent =
          rows.schema().rollup() || route.context.toSplitBy() != null
              ? sent.plus(
                  Counter.PARSED_SENT,
                  router.toRollup(key, rows, route.deadline, route.shards, route.live))
              : sent.plus(
                  Counter.ROLLED_UP_SENT, router.toWriter(key, rows, route.deadline, route.live));
    };
  }
}
