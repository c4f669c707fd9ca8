package io.millrace.druid.reader;

import io.millrace.columns.Schema;
import io.millrace.druid.aggregator.StoredSketch;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.segment.nested.StructuredData;
import org.jspecify.annotations.Nullable;

/** Stored values as a user is shown them. */
final class ShownRows {
  private ShownRows() {}

  static void print(Batches batches, List<String> names, RowPrinter printer) {
    if (batches.isEmpty()) {
      return;
    }
    Batches.Numbers time = (Batches.Numbers) batches.view(Schema.TIME_NAME);
    List<Supplier<Cells>> columns =
        names.stream().map(batches::view).map(ShownRows::column).toList();
    @Nullable Object[] values = new Object[names.size()];
    for (int rows = batches.next(); rows > 0; rows = batches.next()) {
      long[] times = time.values().getLongVector();
      Cells[] cells = columns.stream().map(Supplier::get).toArray(Cells[]::new);
      for (int row = 0; row < rows; row++, batches.nextRow()) {
        for (int column = 0; column < cells.length; column++) {
          values[column] = cells[column].at(row);
        }
        printer.print(times[row], names, values);
      }
    }
  }

  /** A sketch shows as its estimate or its count of values, and a first or last as its value. */
  static @Nullable Object value(@Nullable Object stored) {
    if (stored instanceof SerializablePair<?, ?> picked) {
      return picked.rhs;
    }
    if (stored instanceof StructuredData nested) {
      return value(nested.getValue());
    }
    if (stored instanceof Object[] array) {
      return Arrays.stream(array).map(ShownRows::value).toList();
    }
    if (stored instanceof HyperLogLogCollector collector) {
      return collector.estimateCardinality();
    }
    return stored instanceof StoredSketch sketch ? sketch.summary() : stored;
  }

  /** Like {@link Cells#of}, with the values as they are shown. */
  static Supplier<Cells> column(Batches.View source) {
    return source instanceof Batches.Other other
        ? () -> row -> value(other.ofRow().getObject())
        : Cells.of(source);
  }
}
