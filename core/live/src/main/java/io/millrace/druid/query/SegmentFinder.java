package io.millrace.druid.query;

import io.millrace.columns.Interval;
import io.millrace.druid.view.RowsSnapshot;
import java.util.Optional;

/** Finds the rows of a segment that a query names. */
@FunctionalInterface
public interface SegmentFinder {
  /**
   * Empty if there is no such segment here.
   *
   * @param part all or a part of the interval of the segment's id
   */
  Optional<Found> find(String datasource, Interval part, String version, int partition);

  /**
   * A segment. The engine closes its rows.
   *
   * @param interval that of its id
   */
  record Found(Interval interval, RowsSnapshot rows) {}
}
