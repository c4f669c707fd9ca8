package io.millrace.druid.reader;

import io.millrace.columns.StoredType;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The values of one column as Druid's objects, by their row in the batch. */
interface Cells {
  @Nullable Object at(int row);

  /** The result gives the cells of whichever batch is current. */
  static Supplier<Cells> of(Batches.View source) {
    return of(source, Integer.MAX_VALUE);
  }

  /** Remembers no more than so many of a dictionary's entries. */
  static Supplier<Cells> of(Batches.View source, int entries) {
    if (source instanceof Batches.Strings strings) {
      Remembered<String> texts =
          new Remembered<>(
              Math.min(entries, strings.ids().getValueCardinality()),
              strings.ids()::lookupName,
              String::length);
      return () -> {
        int[] ids = strings.ids().getRowVector();
        return row -> texts.get(ids[row]);
      };
    }
    if (source instanceof Batches.Numbers numbers) {
      return () -> {
        boolean[] nulls = numbers.values().getNullVector();
        Cells values = numbers(numbers);
        return nulls == null ? values : row -> nulls[row] ? null : values.at(row);
      };
    }
    Cells current = row -> ((Batches.Other) source).value();
    return () -> current;
  }

  private static Cells numbers(Batches.Numbers source) {
    if (source.type() == StoredType.LONG) {
      long[] longs = source.values().getLongVector();
      return row -> longs[row];
    }
    if (source.type() == StoredType.FLOAT) {
      float[] floats = source.values().getFloatVector();
      return row -> floats[row];
    }
    double[] doubles = source.values().getDoubleVector();
    return row -> doubles[row];
  }
}
