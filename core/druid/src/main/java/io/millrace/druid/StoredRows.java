package io.millrace.druid;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Aggregated;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.List;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.segment.ColumnValueSelector;
import org.apache.druid.segment.Cursor;
import org.apache.druid.segment.CursorHolder;
import org.apache.druid.segment.nested.StructuredData;
import org.jspecify.annotations.Nullable;

/** Steps through the rows of a segment that lie in an interval and pass a filter. */
public final class StoredRows implements AutoCloseable {
  private final CursorHolder holder;
  private final @Nullable Cursor cursor;
  private final List<ColumnValueSelector<?>> selectors = new ArrayList<>();

  public StoredRows(
      SegmentReader segment, Interval interval, @Nullable Filter filter, List<String> columns) {
    holder =
        segment.cursor(
            SegmentReader.within(interval).setFilter(filter == null ? null : filter.onSegments()));
    cursor = holder.asCursor();
    if (cursor != null) {
      for (String column : columns) {
        selectors.add(cursor.getColumnSelectorFactory().makeColumnValueSelector(column));
      }
    }
  }

  public boolean hasRow() {
    return cursor != null && !cursor.isDone();
  }

  public void advance() {
    requireNonNull(cursor).advanceUninterruptibly();
  }

  /** A JSON value, or an {@link Aggregated}. */
  public @Nullable Object value(int column) {
    Object value = StructuredData.unwrap(selectors.get(column).getObject());
    if (value instanceof SerializablePair<?, ?> pair) {
      return new Aggregated.Picked((Long) pair.lhs, pair.rhs);
    }
    if (value instanceof HyperLogLogCollector collector) {
      return new Aggregated.Sketch(collector.toByteArray());
    }
    return value instanceof StoredSketch sketch ? new Aggregated.Sketch(sketch.bytes()) : value;
  }

  @Override
  public void close() {
    holder.close();
  }
}
