package io.millrace.control;

import com.google.common.collect.Lists;
import io.millrace.catalog.Segment;
import io.millrace.catalog.Timeline;
import io.millrace.columns.Interval;
import java.util.Collections;
import java.util.List;

/**
 * A stretch of a datasource's timeline that has visible segments.
 *
 * @param version the highest in it
 * @param rows of whole files, and without those that were adopted
 */
public record TimelineSpan(Interval interval, String version, int segments, long rows, long bytes) {
  private static final int MAX_STRETCHES = 500;

  /** One for each interval, or for each run of them if there are many. */
  static List<TimelineSpan> of(Timeline timeline) {
    List<Timeline.Span> spans =
        timeline.spans(Interval.ETERNITY).stream().filter(Timeline.Span::hasFiles).toList();
    return Lists.partition(spans, 1 + spans.size() / (MAX_STRETCHES + 1)).stream()
        .map(TimelineSpan::of)
        .toList();
  }

  private static TimelineSpan of(List<Timeline.Span> spans) {
    List<Segment> segments =
        spans.stream()
            .flatMap(span -> span.segments().stream())
            .filter(segment -> !segment.isTombstone())
            .toList();
    return new TimelineSpan(
        new Interval(spans.get(0).interval().start(), spans.get(spans.size() - 1).interval().end()),
        Collections.max(Lists.transform(segments, Segment::version)),
        segments.size(),
        segments.stream().mapToLong(segment -> segment.file().rows()).sum(),
        segments.stream().mapToLong(segment -> segment.file().bytes()).sum());
  }
}
