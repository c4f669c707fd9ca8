package io.millrace.fleet.protocol;

import com.google.common.collect.RangeSet;
import io.millrace.columns.Interval;
import java.util.List;
import java.util.stream.Stream;

/**
 * The intervals that a job wrote or emptied.
 *
 * @param exact false if there were too many, and one that spans them stands for them
 */
public record Coverage(List<Interval> intervals, boolean exact) {
  public static final Coverage NONE = new Coverage(List.of(), true);

  private static final int MAX_INTERVALS = 100;

  public static Coverage of(Stream<Interval> written) {
    RangeSet<Long> joined = Interval.union(written.toList());
    return joined.asRanges().size() > MAX_INTERVALS
        ? new Coverage(List.of(Interval.of(joined.span())), false)
        : new Coverage(Interval.listOf(joined), true);
  }

  public RangeSet<Long> ranges() {
    return Interval.union(intervals);
  }
}
