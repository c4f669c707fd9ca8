package io.millrace.columns;

import java.util.Arrays;

/** Some of the rows of another table. */
record Selection(Rows source, int[] rows) implements Rows {
  @Override
  public Schema schema() {
    return source.schema();
  }

  @Override
  public int count() {
    return rows.length;
  }

  @Override
  public Column column(int index) {
    return source.column(index).select(rows);
  }

  @Override
  public Rows select(int[] subset) {
    return new Selection(source, Arrays.stream(subset).map(row -> rows[row]).toArray());
  }
}
