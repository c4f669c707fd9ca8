package io.millrace.parser;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.primitives.Longs;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ids of a partition's messages, each with a hash of its content.
 *
 * <p>They age by a clock that all but stands still while nothing arrives. So however long a sender
 * or the fleet is away, what is sent again afterwards is still known.
 */
final class RecentIds {
  private static final long LONGEST_STEP_MILLIS = Duration.ofMinutes(1).toMillis();

  /** Enough to keep up, and few enough for one transaction. */
  private static final int BATCHES_FORGOTTEN_AT_ONCE = 2;

  /** A batch is one value of the store, which must fit a record. */
  private static final int IDS_PER_BATCH = 5_000;

  private final PrefixedStore<byte[]> contents;
  private final PrefixedStore<Batch> batches;
  private final PrefixedStore<Clock> clocks;
  private final List<String> added = new ArrayList<>();
  private Clock clock;

  /** Ids that came together. */
  record Batch(long cameAt, List<String> ids) {}

  /**
   * Batches are numbered in order.
   *
   * @param lastArrival by the wall clock
   */
  record Clock(long now, long lastArrival, long oldestBatch, long nextBatch) {}

  RecentIds(StageContext context) {
    contents = context.binaryStore("id");
    batches = context.store("batch", Batch.class);
    clocks = context.store("clock", Clock.class);
    clock = requireNonNullElse(clocks.get(""), new Clock(0, 0, 0, 0));
  }

  /** Remembers an id that is new. Of one that is not, returns the content that it had. */
  @Nullable Long add(String id, long content) {
    byte[] earlier = contents.get(id);
    if (earlier != null) {
      return Longs.fromByteArray(earlier);
    }
    contents.put(id, Longs.toByteArray(content));
    added.add(id);
    return null;
  }

  /** Dates the ids that were just added, and forgets those that are older than the window. */
  void age(long arrival, Duration window) {
    if (added.isEmpty() && clock.oldestBatch == clock.nextBatch) {
      return;
    }
    long now =
        clock.now + Longs.constrainToRange(arrival - clock.lastArrival, 0, LONGEST_STEP_MILLIS);
    long next = clock.nextBatch;
    for (List<String> some : Lists.partition(added, IDS_PER_BATCH)) {
      batches.put(next++, new Batch(now, some));
    }
    added.clear();
    long oldest = clock.oldestBatch;
    for (long last = Math.min(next, oldest + next - clock.nextBatch + BATCHES_FORGOTTEN_AT_ONCE);
        oldest < last;
        oldest++) {
      Batch batch = requireNonNull(batches.get(oldest));
      if (now - batch.cameAt <= window.toMillis()) {
        break;
      }
      batch.ids.forEach(contents::delete);
      batches.delete(oldest);
    }
    clock = new Clock(now, Math.max(arrival, clock.lastArrival), oldest, next);
    clocks.put("", clock);
  }
}
