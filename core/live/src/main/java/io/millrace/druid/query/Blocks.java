package io.millrace.druid.query;

import static java.util.Objects.requireNonNull;

import io.millrace.druid.query.Targets.Target;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.druid.java.util.common.DateTimes;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.query.Query;
import org.apache.druid.query.datasourcemetadata.DataSourceMetadataQuery;
import org.apache.druid.query.metadata.metadata.SegmentMetadataQuery;
import org.apache.druid.query.metadata.metadata.SegmentMetadataQuery.AnalysisType;
import org.apache.druid.query.timeseries.TimeseriesQuery;
import org.apache.druid.query.topn.TopNQuery;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.QueryableIndexSegment;
import org.apache.druid.segment.Segment;
import org.apache.druid.segment.TimeBoundaryInspector;
import org.apache.druid.segment.WrappedSegment;
import org.joda.time.DateTime;
import org.jspecify.annotations.Nullable;

/** Shows a live segment's blocks to a query so that together they answer as one file would. */
final class Blocks {
  private Blocks() {}

  /** Each has the id that was asked for, by which the Broker keeps SQL's schema. */
  static List<Segment> of(Target target, Query<?> query) {
    boolean fillsGaps =
        query instanceof TimeseriesQuery series
            && !series.isSkipEmptyBuckets()
            && !Granularities.ALL.equals(series.getGranularity());
    boolean ignoresTime =
        query instanceof SegmentMetadataQuery || query instanceof DataSourceMetadataQuery;
    List<Segment> blocks =
        (fillsGaps || ignoresTime
                ? target.rows().indexes()
                : target.rows().indexes(Targets.interval(target.asked())))
            .stream().<Segment>map(index -> new QueryableIndexSegment(index, target.id())).toList();
    if (query instanceof SegmentMetadataQuery metadata && !readsValues(metadata)) {
      // Given the index, Druid would open every column.
      return blocks.stream().map(block -> showing(block, QueryableIndex.class, null)).toList();
    }
    return query instanceof TimeseriesQuery || query instanceof TopNQuery
        ? withoutGaps(blocks, Granularities.ALL.equals(query.getGranularity()))
        : blocks;
  }

  private static boolean readsValues(SegmentMetadataQuery query) {
    return query.getAnalysisTypes() == null
        || !Collections.disjoint(
            query.getAnalysisTypes(),
            List.of(AnalysisType.CARDINALITY, AnalysisType.MINMAX, AnalysisType.SIZE));
  }

  /**
   * Druid gives a result for each bucket from a segment's first row to its last, and dates a lone
   * bucket by the first. So each block reaches to the next, or all start with the first.
   */
  private static List<Segment> withoutGaps(List<Segment> blocks, boolean oneBucket) {
    List<Segment> sorted =
        blocks.stream().sorted(Comparator.comparing(block -> times(block).getMinTime())).toList();
    List<Segment> stretched = new ArrayList<>();
    for (int at = 0; at < sorted.size(); at++) {
      DateTime next = times(sorted.get(Math.min(at + 1, sorted.size() - 1))).getMinTime();
      stretched.add(
          showing(
              sorted.get(at),
              TimeBoundaryInspector.class,
              new Span(
                  times(sorted.get(oneBucket ? 0 : at)).getMinTime(),
                  DateTimes.max(times(sorted.get(at)).getMaxTime(), next))));
    }
    return stretched;
  }

  private static TimeBoundaryInspector times(Segment block) {
    return requireNonNull(block.as(TimeBoundaryInspector.class));
  }

  private static <V> Segment showing(Segment block, Class<V> aspect, @Nullable V value) {
    return new WrappedSegment(block) {
      @Override
      public <A> @Nullable A as(Class<A> wanted) {
        return wanted == aspect ? wanted.cast(value) : block.as(wanted);
      }
    };
  }

  private record Span(DateTime getMinTime, DateTime getMaxTime) implements TimeBoundaryInspector {
    @Override
    public boolean isMinMaxExact() {
      return false;
    }
  }
}
