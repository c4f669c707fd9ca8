package io.millrace.druid.reader;

import io.millrace.columns.Aggregated;
import io.millrace.columns.Interval;
import io.millrace.druid.expression.Filter;
import java.util.List;
import java.util.function.Supplier;
import org.apache.druid.segment.nested.StructuredData;
import org.jspecify.annotations.Nullable;

/** Steps through the rows of a segment that lie in an interval and pass a filter. */
public final class StoredRows implements AutoCloseable {
  /** More would take memory from the connector, and save no time. */
  private static final int REMEMBERED = 1 << 12;

  private final Batches batches;
  private final List<Supplier<Cells>> columns;
  private final Cells[] cells;
  private int rows;
  private int row;

  public StoredRows(
      SegmentReader segment, Interval interval, @Nullable Filter filter, List<String> names) {
    batches = new Batches(segment, interval, filter, Batches.ROWS);
    columns =
        batches.isEmpty()
            ? List.of()
            : names.stream().map(name -> Cells.of(batches.view(name), REMEMBERED)).toList();
    cells = new Cells[columns.size()];
    nextBatch();
  }

  public boolean hasRow() {
    return row < rows;
  }

  public void advance() {
    batches.nextRow();
    if (++row == rows) {
      nextBatch();
    }
  }

  /** A JSON value, or an {@link Aggregated}. */
  public @Nullable Object value(int column) {
    return StructuredData.unwrap(cells[column].at(row));
  }

  @Override
  public void close() {
    batches.close();
  }

  private void nextBatch() {
    row = 0;
    rows = batches.next();
    for (int i = 0; i < cells.length && rows > 0; i++) {
      cells[i] = columns.get(i).get();
    }
  }
}
