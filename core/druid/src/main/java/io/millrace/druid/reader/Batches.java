package io.millrace.druid.reader;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregator;
import io.millrace.columns.Interval;
import io.millrace.columns.StoredType;
import io.millrace.druid.expression.Filter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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
import org.apache.druid.segment.column.BaseColumnHolder;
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
  /** Few enough that a batch of many columns stays in the processor's cache. */
  static final int ROWS = 128;

  private final SegmentReader segment;
  private final CursorHolder holder;
  private final @Nullable VectorCursor batch;
  private final @Nullable Cursor row;
  private final List<Copier> ofBatch = new ArrayList<>();
  private final List<Copier> ofRow = new ArrayList<>();
  private boolean started;

  /** How a column is read. */
  sealed interface View {}

  /** One string or none in each row. */
  record Strings(SingleValueDimensionVectorSelector ids) implements View {}

  record Numbers(VectorValueSelector values, StoredType type) implements View {}

  record Other(ColumnValueSelector<?> ofRow, @Nullable Aggregator aggregator) implements View {
    /** One of Druid's JSON values, or an {@link Aggregated}. */
    @Nullable Object value() {
      Object value = ofRow.getObject();
      return value == null || aggregator == null ? value : aggregator.stored(value);
    }
  }

  /** Takes one column's values in the rows from {@code from} to {@code to} of the batch. */
  interface Copier {
    void copy(int from, int to);
  }

  Batches(SegmentReader segment, Interval interval, int rows) {
    this(segment, interval, null, rows);
  }

  /**
   * Not every filter works on batches, and two cursors that judged a row differently would fall out
   * of step. So with a filter, a batch is one row and every column an {@link Other}.
   */
  Batches(SegmentReader segment, Interval interval, @Nullable Filter filter, int rows) {
    this.segment = segment;
    holder =
        segment.cursor(
            SegmentReader.within(interval)
                .setFilter(filter == null ? null : filter.onSegments())
                .setQueryContext(QueryContext.of(Map.of(QueryContexts.VECTOR_SIZE_KEY, rows))));
    batch = filter == null ? holder.asVectorCursor() : null;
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
    return row == null;
  }

  /** Only if this is not empty. A column that the segment lacks is all null. */
  View view(String name) {
    if (batch == null) {
      return other(name);
    }
    BaseColumnHolder stored = segment.index().getColumnHolder(name);
    if (stored == null) {
      return numbers(name);
    }
    try (BaseColumn column = stored.getColumn()) {
      var vectors = batch.getColumnSelectorFactory();
      if (column instanceof StringUtf8DictionaryEncodedColumn strings
          && !strings.hasMultipleValues()) {
        return new Strings(vectors.makeSingleValueDimensionSelector(DefaultDimensionSpec.of(name)));
      }
      return column instanceof NumericColumn
              || column instanceof ScalarLongColumn
              || column instanceof ScalarDoubleColumn
          ? numbers(name)
          : other(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For a column that is known to hold only numbers and nulls. */
  Numbers numbers(String name) {
    return new Numbers(
        requireNonNull(batch).getColumnSelectorFactory().makeValueSelector(name),
        segment.type(name));
  }

  void add(View source, Copier copier) {
    (source instanceof Other ? ofRow : ofBatch).add(copier);
  }

  /** Like {@link #next}, and passes the batch to the copiers that were added. */
  int copyNext() {
    int rows = next();
    for (int i = 0; i < ofBatch.size() && rows > 0; i++) {
      ofBatch.get(i).copy(0, rows);
    }
    for (int i = 0; i < rows && !ofRow.isEmpty(); i++, nextRow()) {
      for (Copier copier : ofRow) {
        copier.copy(i, i + 1);
      }
    }
    return rows;
  }

  /** Returns the rows of the next batch, which are none only at the end. */
  int next() {
    if (batch == null) {
      return row == null || row.isDone() ? 0 : 1;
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

  private Other other(String name) {
    return new Other(
        requireNonNull(row).getColumnSelectorFactory().makeColumnValueSelector(name),
        segment.aggregator(name));
  }
}
