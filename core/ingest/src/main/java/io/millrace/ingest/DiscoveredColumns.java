package io.millrace.ingest;

import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.TextColumn;
import io.millrace.columns.ValueType;
import io.millrace.event.BadEventException;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.pipeline.Columns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The dimensions of one block that the spec does not list. */
final class DiscoveredColumns {
  private final Event event;
  private final TransformedEvent transformed;
  private final boolean typed;
  private final DictionaryEntries entries;
  private final List<TextAppender> columns = new ArrayList<>();
  private int lastRow = -1;

  DiscoveredColumns(Columns spec, Event event, TransformedEvent transformed) {
    this.event = event;
    this.transformed = transformed;
    typed = spec.discovery() != null && spec.discovery().typed();
    entries =
        typed
            ? DictionaryEntries.nested(spec.rollup())
            : DictionaryEntries.strings(Columns.ListHandling.SORTED_ARRAY);
  }

  /** Returns the length of the values. */
  long append(int row) {
    if (row == lastRow) {
      // The event that had this row was rejected.
      columns.forEach(column -> column.appendNull(row));
    }
    lastRow = row;
    List<Field> fields = event.discovered();
    while (columns.size() < fields.size()) {
      columns.add(new TextAppender(transformed.input(fields.get(columns.size())), entries));
    }
    long bytes = 0;
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      if (field.kind() == Field.Kind.NULL || !isDiscovered(field)) {
        continue;
      }
      TextAppender column = columns.get(i);
      if (column.dictionaryBytes() == 0) {
        requireStorableName(field.name());
      }
      bytes += column.append(row);
    }
    return bytes;
  }

  List<TextAppender> appenders() {
    return columns;
  }

  /** Those that have a value. */
  Map<Dimension, Column> build(int rows) {
    Map<Dimension, Column> built = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      TextColumn column = columns.get(i).build(rows);
      if (BlockBuilder.hasValue(column, rows)) {
        built.put(
            new Dimension(
                event.discovered().get(i).name(),
                typed ? ValueType.NESTED : ValueType.STRING,
                true),
            column);
      }
    }
    return built;
  }

  /** Like Druid, discovery of strings leaves out objects, and lists that hold objects or lists. */
  private boolean isDiscovered(Field field) {
    if (field.kind() != Field.Kind.OTHER || typed || event.isFlattened(field)) {
      return true;
    }
    return field.value() instanceof List<?> list
        ? list.stream().noneMatch(element -> element instanceof Map || element instanceof List)
        : !(field.value() instanceof Map);
  }

  private static void requireStorableName(String name) {
    Optional<String> objection = Columns.objectionToName(name);
    if (objection.isPresent()) {
      throw new BadEventException(
          BadEventException.Kind.VALUE, name, objection.get() + "; add it to dimensionExclusions");
    }
  }
}
