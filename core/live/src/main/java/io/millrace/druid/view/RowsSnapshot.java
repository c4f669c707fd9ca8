package io.millrace.druid.view;

import com.google.common.base.Supplier;
import com.google.common.base.Suppliers;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.SortedRows;
import io.millrace.columns.StoredColumn;
import io.millrace.druid.expression.DruidLibrary;
import io.millrace.segment.SegmentPieces;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.druid.collections.bitmap.RoaringBitmapFactory;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.segment.Metadata;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.SimpleQueryableIndex;
import org.apache.druid.segment.column.BaseColumnHolder;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.segment.column.ColumnDescriptor;
import org.apache.druid.segment.data.ListIndexed;
import org.apache.druid.segment.file.SegmentFileMapper;
import org.jspecify.annotations.Nullable;

/** The rows that a segment had at one moment. They stay as they are until this is closed. */
public final class RowsSnapshot implements AutoCloseable {
  private final Interval interval;
  private final List<Rows> blocks;

  RowsSnapshot(Interval interval, List<Rows> blocks) {
    this.interval = interval;
    this.blocks = blocks;
  }

  public Interval interval() {
    return interval;
  }

  public long events() {
    return blocks.stream().mapToLong(Rows::events).sum();
  }

  /** The rows as blocks, which are in no order and may be rolled up further. */
  public List<Rows> rows() {
    return blocks;
  }

  /** The same rows for Druid's engines. There are none if there are no rows. */
  public List<QueryableIndex> indexes() {
    return blocks.isEmpty() ? List.of() : List.of(index());
  }

  /** Leaves out indexes that have no rows in an interval. */
  public List<QueryableIndex> indexes(Interval wanted) {
    return wanted.overlaps(interval) ? indexes() : List.of();
  }

  private QueryableIndex index() {
    Rows rows = new SortedRows(new Concatenation(blocks), 0);
    Schema schema = rows.schema();
    Map<String, Supplier<BaseColumnHolder>> columns = new LinkedHashMap<>();
    IntStream.range(0, schema.columnCount())
        .filter(index -> index != Schema.EVENTS)
        .forEach(
            index ->
                columns.put(
                    schema.name(index),
                    Suppliers.memoize(
                        () -> read(SegmentPieces.column(schema, index, rows.column(index))))));
    return new SimpleQueryableIndex(
        Intervals.utc(interval.start(), interval.end()),
        new ListIndexed<>(schema.dimensions().stream().map(Dimension::name).toList()),
        RoaringBitmapFactory.INSTANCE,
        columns,
        null) {
      @Override
      public @Nullable Metadata getMetadata() {
        return null;
      }
    };
  }

  private static BaseColumnHolder read(StoredColumn.Serialized column) {
    SegmentFileMapper extras =
        new SegmentFileMapper() {
          @Override
          public Set<String> getInternalFilenames() {
            return column.extras().keySet();
          }

          @Override
          public @Nullable ByteBuffer mapFile(String name) {
            byte[] bytes = column.extras().get(name);
            return bytes == null ? null : ByteBuffer.wrap(bytes);
          }

          @Override
          public void close() {}
        };
    try {
      return DruidLibrary.mapper()
          .readValue(column.descriptor(), ColumnDescriptor.class)
          .read(ByteBuffer.wrap(column.data()), ColumnConfig.DEFAULT, extras, null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {}
}
