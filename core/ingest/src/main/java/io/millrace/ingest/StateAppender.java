package io.millrace.ingest;

import io.millrace.columns.Column;
import io.millrace.columns.StateColumn;

/** Fills the column of an aggregate with the items of each event. */
record StateAppender(Feeder feeder, StateColumn.Builder column) implements Appender {
  /** Adds the current event's items to the row that was just started. */
  interface Feeder {
    void feed(StateColumn.Builder column);
  }

  /** Returns the size of the items. */
  int append(int row) {
    feeder.feed(column.startRow(row));
    return column.rowBytes();
  }

  @Override
  public Column build(int rows) {
    return column.build(rows);
  }
}
