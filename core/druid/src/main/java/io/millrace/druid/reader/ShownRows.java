package io.millrace.druid.reader;

import io.millrace.columns.Schema;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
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

  /** Like {@link Cells#of}, with the values as they are shown. */
  static Supplier<Cells> column(Batches.View source) {
    return source instanceof Batches.Other other ? () -> row -> value(other) : Cells.of(source);
  }

  private static @Nullable Object value(Batches.Other column) {
    Object stored = column.ofRow().getObject();
    return stored == null || column.aggregator() == null
        ? plain(stored)
        : column.aggregator().shown(stored);
  }

  private static @Nullable Object plain(@Nullable Object stored) {
    Object value = StructuredData.unwrap(stored);
    return value instanceof Object[] array
        ? Arrays.stream(array).map(ShownRows::plain).toList()
        : value;
  }
}
