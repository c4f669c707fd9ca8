package io.millrace.ingest;

import io.millrace.columns.Column;
import io.millrace.columns.NumberColumn;

/** Fills a numeric dimension or metric. */
final class NumberAppender implements Appender {
  private final InputField input;
  private final NumberConverter converter;
  private final NumberColumn.Builder column = new NumberColumn.Builder(BlockBuilder.INITIAL_ROWS);

  NumberAppender(InputField input, NumberConverter converter) {
    this.input = input;
    this.converter = converter;
  }

  void append(int row) {
    if (converter.convert(input.get())) {
      column.set(row, converter.bits());
    } else {
      column.setNull(row);
    }
  }

  @Override
  public Column build(int rows) {
    return column.build(rows);
  }
}
