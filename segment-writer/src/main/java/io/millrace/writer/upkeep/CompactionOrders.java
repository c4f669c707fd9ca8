package io.millrace.writer.upkeep;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.catalog.Segment;
import io.millrace.catalog.Served;
import io.millrace.catalog.Timeline;
import io.millrace.columns.Interval;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.rewrite.Regrouping;
import io.millrace.rewrite.Rewriter;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Works out which rows a compaction task merges. */
final class CompactionOrders {
  private CompactionOrders() {}

  /**
   * Each new interval takes all the rows that lie in it, so a coarser one loses none of its
   * neighbours'.
   */
  static List<Rewriter.Order> of(Catalog catalog, MaintenanceSpec.Compact spec) {
    Timeline timeline = catalog.timeline();
    Set<Interval> regions = new LinkedHashSet<>();
    for (Timeline.Span span : timeline.spans(Interval.ETERNITY)) {
      if (!span.interval().overlaps(spec.interval())
          || !(spec.ids().isEmpty()
              || span.segments().stream()
                  .anyMatch(segment -> spec.ids().contains(segment.id(spec.datasource()))))) {
        continue;
      }
      if (spec.granularity() == null) {
        regions.add(span.interval());
        continue;
      }
      for (Served served : timeline.served(span.interval())) {
        for (Interval rows : served.intervals()) {
          for (long time = rows.start();
              time < rows.end();
              time = spec.granularity().bucket(time).end()) {
            regions.add(spec.granularity().bucket(time));
            if (regions.size() > Segment.MAX_PER_JOB) {
              throw new RefusedUpdateException(
                  "that makes over %,d intervals; use a coarser segmentGranularity"
                      .formatted(Segment.MAX_PER_JOB));
            }
          }
        }
      }
    }
    return regions.stream()
        .sorted(Comparator.comparingLong(Interval::start))
        .map(
            region ->
                new Rewriter.Order(
                    region,
                    timeline.served(region),
                    new Regrouping(spec.queryGranularity(), spec.rollup())))
        .filter(order -> !order.inputs().isEmpty())
        .toList();
  }
}
