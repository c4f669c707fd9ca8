package io.millrace.columns;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Rows that are read a column at a time. A column may be computed anew on each call. */
public interface Rows {
  Schema schema();

  int count();

  /** The column at an index of the {@link Schema}. */
  Column column(int index);

  /** How many input events these rows stand for. */
  default long events() {
    return Arrays.stream(((NumberColumn) column(Schema.EVENTS)).values()).sum();
  }

  /** A view of the given rows, in the given order. */
  default Rows select(int[] rows) {
    return new Selection(this, rows);
  }

  /** A view of a range of rows. */
  default Rows slice(int from, int to) {
    return to - from == count() ? this : select(IntStream.range(from, to).toArray());
  }
}
