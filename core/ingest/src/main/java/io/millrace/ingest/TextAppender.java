package io.millrace.ingest;

import io.millrace.columns.TextColumn;
import io.millrace.event.Field;

/** Fills a dimension whose values are in a dictionary. */
final class TextAppender implements Appender {
  private final InputField input;
  private final DictionaryEntries entries;
  private final TextColumn.Builder column = new TextColumn.Builder(BlockBuilder.INITIAL_ROWS);
  private int dictionaryBytes;

  TextAppender(InputField input, DictionaryEntries entries) {
    this.input = input;
    this.entries = entries;
  }

  /** Returns the length of the value. */
  int append(int row) {
    Field field = input.get();
    if (field.kind() == Field.Kind.TEXT) {
      dictionaryBytes += column.set(row, field.bytes(), field.start(), field.length());
      return field.length();
    }
    byte[] entry = field.kind() == Field.Kind.NULL ? null : entries.of(field);
    if (entry == null) {
      column.setNull(row);
      return 0;
    }
    dictionaryBytes += column.set(row, entry, 0, entry.length);
    return entry.length;
  }

  void appendNull(int row) {
    column.setNull(row);
  }

  int dictionaryBytes() {
    return dictionaryBytes;
  }

  @Override
  public TextColumn build(int rows) {
    return column.build(rows);
  }
}
