package io.millrace.druid.reader;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.StoredType;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.druid.segment.vector.SingleValueDimensionVectorSelector;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a segment in batches, each as a type that its table has chosen. */
public final class StoredColumns implements AutoCloseable {
  private final Batches batches;

  /** Where the current batch goes. */
  private Values[] targets = {};

  /** A column, which the segment may lack. */
  public record Wanted(String name, StoredType type) {}

  /** Takes the values of one column. Lists and nested values come as JSON text. */
  public interface Values {
    void setLong(int row, long value);

    void setDouble(int row, double value);

    void setText(int row, byte[] utf8);

    void setNull(int row);
  }

  public StoredColumns(
      SegmentReader segment, Interval interval, List<Wanted> columns, int batchRows) {
    batches = new Batches(segment, interval, batchRows);
    for (int index = 0; index < columns.size() && !batches.isEmpty(); index++) {
      Wanted wanted = columns.get(index);
      Batches.View source = batches.view(wanted.name);
      batches.add(source, copier(source, wanted, index));
    }
  }

  /** Returns how many rows it read, which is none only at the end. */
  public int read(Values[] columns) {
    targets = columns;
    return batches.copyNext();
  }

  @Override
  public void close() {
    batches.close();
  }

  private Batches.Copier copier(Batches.View source, Wanted wanted, int index) {
    if (source instanceof Batches.Strings strings && wanted.type == StoredType.TEXT) {
      return texts(strings.ids(), index);
    }
    if (source instanceof Batches.Numbers numbers && wanted.type == numbers.type()) {
      return (from, to) -> numbers(numbers, from, to, targets[index]);
    }
    Supplier<Cells> batch = ShownRows.column(source);
    return (from, to) -> {
      Cells cells = batch.get();
      for (int row = from; row < to; row++) {
        convert(cells.at(row), wanted, row, targets[index]);
      }
    };
  }

  private Batches.Copier texts(SingleValueDimensionVectorSelector source, int index) {
    Remembered<byte[]> texts =
        new Remembered<>(
            source.getValueCardinality(), id -> Batches.utf8(source, id), text -> text.length);
    return (from, to) -> {
      int[] ids = source.getRowVector();
      for (int row = from; row < to; row++) {
        byte[] text = texts.get(ids[row]);
        if (text == null) {
          targets[index].setNull(row);
        } else {
          targets[index].setText(row, text);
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
