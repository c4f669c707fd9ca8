package io.millrace.realtime.druid;

import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.RowsSnapshot;
import java.util.Map;
import java.util.function.Predicate;

/** Where Druid's queries find their rows. */
public interface LiveSegments {
  /**
   * Reads up to the topics' ends, and then gives the rows of those of a datasource's ids that are
   * asked for. An id is still answered for some seconds after it was last announced. The caller
   * closes the snapshots.
   */
  Map<OpenSegment.Id, RowsSnapshot> snapshots(String datasource, Predicate<OpenSegment.Id> asked);
}
