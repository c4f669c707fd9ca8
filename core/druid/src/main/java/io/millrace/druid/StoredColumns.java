package io.millrace.druid;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.StoredType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.druid.segment.vector.SingleValueDimensionVectorSelector;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a segment in batches, each as a type that its table has chosen. */
public final class StoredColumns implements AutoCloseable {
  private final Batches batches;
  private final List<Copier> ofBatch = new ArrayList<>();
  private final List<Copier> ofRow = new ArrayList<>();

  /** A column, which the segment may lack. */
  public record Wanted(String name, StoredType type) {}

  /** Takes the values of one column. Lists and nested values come as JSON text. */
  public interface Values {
    void setLong(int row, long value);

    void setDouble(int row, double value);

    void setText(int row, byte[] utf8);

    void setNull(int row);
  }

  /** Copies the rows from {@code from} to {@code to} of the batch into its own of the columns. */
  private interface Copier {
    void copy(int from, int to, Values[] columns);
  }

  public StoredColumns(
      SegmentReader segment, Interval interval, List<Wanted> columns, int batchRows) {
    batches = new Batches(segment, interval, batchRows);
    for (int index = 0; index < columns.size() && !batches.isEmpty(); index++) {
      Wanted wanted = columns.get(index);
      Batches.View source =
          segment.type(wanted.name) == StoredType.NONE ? null : batches.view(wanted.name);
      (source instanceof Batches.Other ? ofRow : ofBatch).add(copier(source, wanted, index));
    }
  }

  /** Returns how many rows it read, which is none only at the end. */
  public int read(Values[] columns) {
    int rows = batches.next();
    for (int i = 0; i < ofBatch.size() && rows > 0; i++) {
      ofBatch.get(i).copy(0, rows, columns);
    }
    for (int row = 0; row < rows && !ofRow.isEmpty(); row++, batches.nextRow()) {
      for (Copier copier : ofRow) {
        copier.copy(row, row + 1, columns);
      }
    }
    return rows;
  }

  @Override
  public void close() {
    batches.close();
  }

  private static Copier copier(Batches.@Nullable View source, Wanted wanted, int index) {
    if (source instanceof Batches.Strings strings && wanted.type == StoredType.TEXT) {
      return texts(strings.ids(), index);
    }
    if (source instanceof Batches.Numbers numbers && wanted.type == numbers.type()) {
      return (from, to, columns) -> numbers(numbers, from, to, columns[index]);
    }
    Supplier<ShownRows.Cells> batch = source == null ? () -> row -> null : ShownRows.column(source);
    return (from, to, columns) -> {
      ShownRows.Cells cells = batch.get();
      for (int row = from; row < to; row++) {
        convert(cells.at(row), wanted, row, columns[index]);
      }
    };
  }

  private static Copier texts(SingleValueDimensionVectorSelector source, int index) {
    Remembered<byte[]> texts =
        new Remembered<>(
            source.getValueCardinality(), id -> Batches.utf8(source, id), text -> text.length);
    return (from, to, columns) -> {
      int[] ids = source.getRowVector();
      for (int row = from; row < to; row++) {
        byte[] text = texts.get(ids[row]);
        if (text == null) {
          columns[index].setNull(row);
        } else {
          columns[index].setText(row, text);
        }
      }
    };
  }

  private static void numbers(Batches.Numbers source, int from, int to, Values into) {
    boolean[] nulls = source.values().getNullVector();
    long[] longs = source.type() == StoredType.LONG ? source.values().getLongVector() : null;
    double[] doubles = longs == null ? source.values().getDoubleVector() : new double[0];
    for (int row = from; row < to; row++) {
      if (nulls != null && nulls[row]) {
        into.setNull(row);
      } else if (longs != null) {
        into.setLong(row, longs[row]);
      } else {
        into.setDouble(row, doubles[row]);
      }
    }
  }

  private static void convert(@Nullable Object value, Wanted wanted, int row, Values into) {
    StoredType type = wanted.type;
    if (value == null) {
      into.setNull(row);
    } else if (type == StoredType.TEXTS) {
      into.setText(row, Json.write(value instanceof List<?> ? value : List.of(value.toString())));
    } else if (!type.isNumber()) {
      boolean asJson =
          type == StoredType.JSON || value instanceof List<?> || value instanceof Map<?, ?>;
      into.setText(row, asJson ? Json.write(value) : value.toString().getBytes(UTF_8));
    } else if (type == StoredType.LONG && value instanceof Long whole) {
      into.setLong(row, whole);
    } else if (type != StoredType.LONG && value instanceof Number number) {
      into.setDouble(row, number.doubleValue());
    } else {
      throw new IllegalArgumentException(
          "the column \"%s\" has another type there than in newer segments; compact that interval"
              .formatted(wanted.name));
    }
  }
}
