package io.millrace.parser;

import com.google.common.math.LongMath;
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
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** Parses one pipeline's input in one task, and sends on blocks, rejects and counts. */
final class Parser implements Destination {
  private static final int MAX_SEGMENTS_PER_BLOCK = 16;

  /** What is gathered is cut in one transaction, so it spans only about this many. */
  private static final long SEGMENTS_PER_ERA = 1 << 10;

  /** A block that would make more records than this is scattered, and left for a writer to cut. */
  private static final int MAX_RECORDS_PER_BLOCK = 200;

  private final Tally tally;
  private final Router router;
  private final Pipeline pipeline;
  private final BlockContext blocks;
  private final Ingester ingester;
  private Counts sent = Counts.NONE;
  private long rowsSent;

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
  public void take(PolledRecords pack, OffsetRange consumed, Deadline deadline, int shards) {
    sent = Counts.of(Counter.INPUT_BYTES, pack.start(pack.count()) - pack.start(0));
    BlockContext current = blocks.inEpoch(consumed.epoch());
    Outcome outcome =
        ingester.ingestUnsplit(
            pack, block -> send(block, buckets().split(block), current, deadline, shards));
    tally.report(pipeline, outcome, sent, consumed, deadline);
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
      send(block, segments, blocks, Deadline.NONE, shards);
      return;
    }
    Interval some = segments.keySet().iterator().next();
    long era =
        SEGMENTS_PER_ERA
            * LongMath.ceilingPowerOfTwo(Math.min(some.end() - some.start(), 1L << 32));
    Map<Interval, Rows> eras = block.byTime(time -> new Interval(time & -era, (time & -era) + era));
    send(block, eras, blocks.toBeSplitBy(granularity.json()), Deadline.NONE, shards);
  }

  /**
   * Sends the parts of a block. Countless small records would stand in the way of every datasource
   * that shares a partition, so a scattered block goes whole, in order of time, to be cut on its
   * own datasource's thread.
   */
  private void send(
      Block block, Map<Interval, Rows> parts, BlockContext current, Deadline deadline, int shards) {
    Granularity granularity = buckets().segments();
    if (parts.size() <= MAX_RECORDS_PER_BLOCK
        || granularity == null
        || current.partitioning() != null) {
      parts.forEach(sink(current, deadline, shards)::accept);
      return;
    }
    Window.Key key = new Window.Key(current.toBeSplitBy(granularity.json()), Interval.ETERNITY);
    sent = sent.plus(Counter.ROLLED_UP_SENT, router.toWriter(key, block.inTimeOrder(), deadline));
  }

  private TimeBuckets buckets() {
    return pipeline.segments().buckets();
  }

  /** Rows that do not roll up have no use for the roll-up service, and go straight to a writer. */
  private Ingester.Sink sink(BlockContext current, Deadline deadline, int shards) {
    return (interval, rows) -> {
      Window.Key key = new Window.Key(current, interval);
      rowsSent += rows.count();
      sent =
          rows.schema().rollup() || current.toSplitBy() != null
              ? sent.plus(Counter.PARSED_SENT, router.toRollup(key, rows, deadline, shards))
              : sent.plus(Counter.ROLLED_UP_SENT, router.toWriter(key, rows, deadline));
    };
  }
}
