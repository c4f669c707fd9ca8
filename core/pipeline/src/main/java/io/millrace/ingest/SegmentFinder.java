package io.millrace.ingest;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Interval;
import io.millrace.format.BadEventException;
import io.millrace.pipeline.TimeBuckets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Places event times in segment intervals, remembering the last, which is usually the next. */
final class SegmentFinder {
  static final int OUTSIDE = -1;

  private static final Interval NOWHERE = new Interval(0, 0);

  private final TimeBuckets buckets;
  private final boolean truncates;
  private final List<Interval> intervals = new ArrayList<>();
  private final Map<Interval, Integer> indexes = new HashMap<>();
  private Interval segment = NOWHERE;
  private int segmentIndex;
  private Interval bucket = NOWHERE;

  SegmentFinder(TimeBuckets buckets) {
    this.buckets = buckets;
    truncates = !buckets.query().isNone();
  }

  /** The index in {@link #intervals} of the one that holds the time, or OUTSIDE. */
  int find(long time) {
    if (!segment.contains(time)) {
      Interval found = bucketOf(time, buckets::segmentOf);
      if (found == null) {
        return OUTSIDE;
      }
      segment = found;
      segmentIndex = indexes.computeIfAbsent(found, unused -> intervals.size());
      if (segmentIndex == intervals.size()) {
        intervals.add(found);
      }
    }
    return segmentIndex;
  }

  /** Cuts down the time that was just found, but never to before its segment. */
  long truncate(long time) {
    if (!truncates) {
      return time;
    }
    if (!bucket.contains(time)) {
      bucket = requireNonNull(bucketOf(time, buckets.query()::bucket));
    }
    return Math.max(bucket.start(), segment.start());
  }

  List<Interval> intervals() {
    return intervals;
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
