package io.millrace.ingest;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Interval;
import io.millrace.event.BadEventException;
import io.millrace.pipeline.TimeBuckets;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Gives an event the time of its row. It remembers the last bucket, which is usually the next. */
final class RowTimes {
  static final long OUTSIDE = Long.MIN_VALUE;

  private static final Interval NOWHERE = new Interval(0, 0);

  private final TimeBuckets buckets;
  private final boolean truncates;
  private Interval segment = NOWHERE;
  private Interval bucket = NOWHERE;

  RowTimes(TimeBuckets buckets) {
    this.buckets = buckets;
    truncates = !buckets.query().isNone();
  }

  /** The time cut down, but never to before its segment; or OUTSIDE the spec's intervals. */
  long of(long time) {
    if (!segment.contains(time)) {
      Interval found = bucketOf(time, buckets::segmentOf);
      if (found == null) {
        return OUTSIDE;
      }
      segment = found;
    }
    if (!truncates) {
      return time;
    }
    if (!bucket.contains(time)) {
      bucket = requireNonNull(bucketOf(time, buckets.query()::bucket));
    }
    return Math.max(bucket.start(), segment.start());
  }

  private static @Nullable Interval bucketOf(long time, LongFunction<@Nullable Interval> buckets) {
    try {
      return buckets.apply(time);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new BadEventException(
          BadEventException.Kind.TIMESTAMP,
          "the time " + Interval.iso(time) + " fits no granularity bucket");
    }
  }
}
