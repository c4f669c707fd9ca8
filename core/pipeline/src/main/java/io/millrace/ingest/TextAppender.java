package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.MultiValue;
import io.millrace.columns.TextColumn;
import io.millrace.format.Field;
import io.millrace.pipeline.Columns.ListHandling;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fills a string dimension. Numbers and booleans become text the Java way, as in Druid. */
final class TextAppender {
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);

  private final Input input;
  private final ListHandling lists;
  private final TextColumn.Builder column = new TextColumn.Builder(BlockBuilder.INITIAL_ROWS);
  private int dictionaryBytes;

  TextAppender(Input input, ListHandling lists) {
    this.input = input;
    this.lists = lists;
  }

  /** Returns the length of the value. */
  int append(int row) {
    Field field = input.get();
    if (field.kind() == Field.Kind.TEXT) {
      dictionaryBytes += column.set(row, field.bytes(), field.start(), field.length());
      return field.length();
    }
    byte[] entry = entry(field.value());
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

  TextColumn build(int rows) {
    return column.build(rows);
  }

  private byte @Nullable [] entry(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    if (value instanceof Boolean flag) {
      return flag ? TRUE : FALSE;
    }
    if (value instanceof List<?> list) {
      return listEntry(list);
    }
    return value instanceof Object[] array
        ? listEntry(Arrays.asList(array))
        : value.toString().getBytes(UTF_8);
  }

  /** An empty list is null, and a list of one is that one. */
  private byte @Nullable [] listEntry(List<?> list) {
    Stream<@Nullable String> texts = list.stream().map(element -> Objects.toString(element, null));
    if (lists != ListHandling.ARRAY) {
      texts = texts.sorted(Comparator.nullsFirst(Comparator.naturalOrder()));
    }
    List<@Nullable String> elements =
        (lists == ListHandling.SORTED_SET ? texts.distinct() : texts).toList();
    if (elements.size() > 1) {
      return MultiValue.encode(elements);
    }
    return elements.isEmpty() ? null : entry(elements.get(0));
  }
}
