package io.millrace.druid;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Interval;
import io.millrace.columns.StoredType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.druid.java.util.common.StringUtils;
import org.apache.druid.query.QueryContext;
import org.apache.druid.query.QueryContexts;
import org.apache.druid.query.dimension.DefaultDimensionSpec;
import org.apache.druid.segment.ColumnValueSelector;
import org.apache.druid.segment.Cursor;
import org.apache.druid.segment.CursorHolder;
import org.apache.druid.segment.DimensionDictionarySelector;
import org.apache.druid.segment.column.BaseColumn;
import org.apache.druid.segment.column.NumericColumn;
import org.apache.druid.segment.column.StringUtf8DictionaryEncodedColumn;
import org.apache.druid.segment.nested.ScalarDoubleColumn;
import org.apache.druid.segment.nested.ScalarLongColumn;
import org.apache.druid.segment.vector.SingleValueDimensionVectorSelector;
import org.apache.druid.segment.vector.VectorCursor;
import org.apache.druid.segment.vector.VectorValueSelector;
import org.jspecify.annotations.Nullable;

/**
 * Steps through an interval of a segment in batches. Plain strings and numbers come a batch at a
 * time, which is several times cheaper. All else comes from a row cursor that keeps in step.
 */
final class Batches implements AutoCloseable {

  private final SegmentReader segment;
  private final CursorHolder holder;
  private final @Nullable VectorCursor batch;
  private final @Nullable Cursor row;
  private boolean started;

  /** How a column is read. */
  sealed interface View {}

  /** One string or none in each row. */
  record Strings(SingleValueDimensionVectorSelector ids) implements View {}

  record Numbers(VectorValueSelector values, StoredType type) implements View {}

  record Other(ColumnValueSelector<?> ofRow) implements View {}

  Batches(SegmentReader segment, Interval interval, int rows) {
    this.segment = segment;
    holder =
        segment.cursor(
            SegmentReader.within(interval)
                .setQueryContext(QueryContext.of(Map.of(QueryContexts.VECTOR_SIZE_KEY, rows))));
    batch = holder.asVectorCursor();
    row = holder.asCursor();
  }

  /** A dictionary entry's bytes, with no string made where the column can do without. */
  static byte @Nullable [] utf8(DimensionDictionarySelector dictionary, int id) {
    if (!dictionary.supportsLookupNameUtf8()) {
      return StringUtils.toUtf8Nullable(dictionary.lookupName(id));
    }
    ByteBuffer stored = dictionary.lookupNameUtf8(id);
    if (stored == null) {
      return null;
    }
    byte[] text = new byte[stored.remaining()];
    stored.get(text);
    return text;
  }

  boolean isEmpty() {
    return batch == null || row == null;
  }

  /** Only for a column that the segment has, and if this is not empty. */
  View view(String name) {
    try (BaseColumn column = requireNonNull(segment.index().getColumnHolder(name)).getColumn()) {
      var vectors = requireNonNull(batch).getColumnSelectorFactory();
      if (column instanceof StringUtf8DictionaryEncodedColumn strings
          && !strings.hasMultipleValues()) {
        return new Strings(vectors.makeSingleValueDimensionSelector(DefaultDimensionSpec.of(name)));
      }
      return column instanceof NumericColumn
              || column instanceof ScalarLongColumn
              || column instanceof ScalarDoubleColumn
          ? new Numbers(vectors.makeValueSelector(name), segment.type(name))
          : new Other(requireNonNull(row).getColumnSelectorFactory().makeColumnValueSelector(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the rows of the next batch, which are none only at the end. */
  int next() {
    if (batch == null) {
      return 0;
    }
    if (started && !batch.isDone()) {
      batch.advance();
    }
    started = true;
    return batch.isDone() ? 0 : batch.getCurrentVectorSize();
  }

  /** Whoever reads an {@link Other} calls this after each row. */
  void nextRow() {
    requireNonNull(row).advanceUninterruptibly();
  }

  @Override
  public void close() {
    holder.close();
  }
}
