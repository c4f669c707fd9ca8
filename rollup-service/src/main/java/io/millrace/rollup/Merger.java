package io.millrace.rollup;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Block;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.TooLargeException;
import io.millrace.druid.time.Granularity;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.Faults;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.Router;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges a window's blocks, and sends the result to the writers.
 *
 * <p>What cannot be merged goes on as it is. The writer has no limit on a row's size. It also finds
 * a block at fault, and sets it aside.
 */
final class Merger {
  private static final Logger LOG = LoggerFactory.getLogger(Merger.class);

  private final StageContext context;
  private final Router router;

  Merger(StageContext context) {
    this.context = context;
    router = new Router(context);
  }

  /** Returns what became of the events. */
  Counts passOn(List<Staged> staged, List<byte[]> encoded, Deadline deadline) {
    Window.Key key = staged.get(0).key();
    if (key.context().toSplitBy() != null) {
      return sendSplit(staged, encoded, deadline);
    }
    LiveOrigin live = liveOrigin(staged);
    long events = sendMerged(key, () -> join(encoded), deadline, live);
    if (events == 0) {
      for (int i = 0; i < staged.size(); i++) {
        events += router.toWriter(staged.get(i), encoded.get(i), live);
      }
    }
    return Counts.of(Counter.ROLLED_UP_SENT, events);
  }

  /**
   * No writer can take these blocks as they are, so if they cannot be cut, their job fails here.
   */
  private Counts sendSplit(List<Staged> staged, List<byte[]> encoded, Deadline deadline) {
    BlockContext whole = staged.get(0).run().flow();
    long events = 0;
    try {
      Granularity granularity = Granularity.parse(requireNonNull(whole.toSplitBy()));
      for (Map.Entry<Interval, Rows> segment :
          Block.of(join(encoded)).byTime(granularity::bucket).entrySet()) {
        Window.Key key = new Window.Key(whole.toBeSplitBy(null), segment.getKey());
        long merged = sendMerged(key, segment::getValue, deadline, null);
        events += merged > 0 ? merged : router.toWriter(key, segment.getValue(), deadline, null);
      }
      return Counts.of(Counter.ROLLED_UP_SENT, events);
    } catch (RuntimeException | Error e) {
      Faults.rethrowUnlessOwn(e);
      // Damaged bytes and a fault in this code throw alike, so the reason blames neither.
      LOG.error("cannot cut a window of {} into segments", whole.id().key(), e);
      long discarded = staged.stream().mapToLong(Staged::events).sum() - events;
      String reason = "%d events cannot be merged: %s".formatted(discarded, Problems.describe(e));
      context.report(new Report.Failed(whole.id(), Counts.NONE, reason));
      return Counts.of(Counter.ROLLED_UP_SENT, events).plus(Counter.DISCARDED, discarded);
    }
  }

  /** Returns the events sent: none if the rows cannot be merged, or would then fit no record. */
  private long sendMerged(
      Window.Key key, Supplier<Rows> rows, Deadline deadline, @Nullable LiveOrigin live) {
    try {
      return router.toWriter(key, Rollup.merge(rows.get()), deadline, live);
    } catch (TooLargeException e) {
      return 0;
    } catch (RuntimeException | Error e) {
      Faults.rethrowUnlessOwn(e);
      LOG.warn("cannot merge a window; passing its rows on as they are", e);
      return 0;
    }
  }

  /** Realtime servers swap the blocks for what is made of them. */
  private @Nullable LiveOrigin liveOrigin(List<Staged> staged) {
    Staged newest = staged.get(staged.size() - 1);
    LiveOrigin origin = newest.run().live();
    long events = staged.stream().mapToLong(Staged::events).sum();
    return origin == null
        ? null
        : origin.inPlaceOf(
            new LiveOrigin.Merged(
                context.partition(), staged.get(0).offset(), newest.offset(), events));
  }

  private static Rows join(List<byte[]> encoded) {
    return new Concatenation(
        encoded.stream().map(ByteBuffer::wrap).map(EncodedBlock::wrap).toList());
  }
}
