package io.millrace.pipeline;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Block;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.druid.time.Granularity;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How time is divided.
 *
 * @param segments the span of a segment, or null if each of the intervals is one span
 * @param query what event times are cut down to
 * @param intervals the time to keep; empty keeps all
 */
public record TimeBuckets(
    @Nullable Granularity segments, Granularity query, List<Interval> intervals) {

  /** The span that holds an instant. As in Druid, one that touches an interval is kept whole. */
  public @Nullable Interval segmentOf(long millis) {
    if (segments == null) {
      return intervals.stream().filter(span -> span.contains(millis)).findFirst().orElse(null);
    }
    Interval span = segments.bucket(millis);
    return intervals.isEmpty() || intervals.stream().anyMatch(span::overlaps) ? span : null;
  }

  /** The rows of each segment. All must lie in one. */
  public Map<Interval, Rows> split(Block block) {
    return block.byTime(millis -> requireNonNull(segmentOf(millis)));
  }
}
