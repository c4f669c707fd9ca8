package io.millrace.realtime.hold;

import io.millrace.catalog.Positions;
import io.millrace.druid.view.RowsSnapshot;
import java.util.List;
import java.util.Optional;

/** The live rows for the fleet's own SQL, which adds them to the files of one commit. */
public interface UnpublishedRows {
  /**
   * Reads the topics to their ends, and returns the rows that a commit with these positions lacks.
   * The caller closes them.
   *
   * @return nothing if this replica does not hold the datasource, or has let go of rows that so old
   *     a commit lacks
   */
  Optional<List<RowsSnapshot>> after(String datasource, long commit, List<Positions> positions);
}
