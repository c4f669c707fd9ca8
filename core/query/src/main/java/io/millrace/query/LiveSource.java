package io.millrace.query;

import io.millrace.catalog.Positions;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.StoredType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where a query finds the rows that streams have read and not yet published. */
public interface LiveSource {
  /** For a query of deep storage alone. */
  LiveSource NONE =
      new LiveSource() {
        @Override
        public Set<String> datasources() {
          return Set.of();
        }

        @Override
        public Optional<Snapshot> after(String datasource, long commit, List<Positions> positions) {
          return Optional.empty();
        }
      };

  /** Those that it is known to hold. It may have taken up others since. */
  Set<String> datasources();

  /** All the rows that a commit with these positions lacks, or nothing if they cannot be had. */
  Optional<Snapshot> after(String datasource, long commit, List<Positions> positions);

  /** Rows that stay the same however often they are read. */
  interface Snapshot extends AutoCloseable {
    /** Of every column but the time. */
    Map<String, StoredType> types();

    long rows();

    /** It may give rows outside the intervals too. */
    Cursor read(List<String> columns, List<Interval> intervals);

    @Override
    void close();
  }

  /** One reading of a snapshot. */
  interface Cursor {
    /** A few megabytes of {@link Projection}s that can be joined, and none at the end. */
    List<Rows> next() throws IOException;
  }
}
