package io.millrace.ingest;

import io.millrace.format.BadEventException;
import io.millrace.format.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts, by column, the values that were not numbers. */
final class NulledValues {
  private final Map<String, Nulled> byColumn = new LinkedHashMap<>();

  void add(String column, Field field) {
    Nulled known = byColumn.get(column);
    byColumn.put(
        column,
        known == null
            ? new Nulled(column, 1, BadEventException.excerpt(field.value()))
            : new Nulled(column, known.count() + 1, known.example()));
  }

  List<Nulled> list() {
    return List.copyOf(byColumn.values());
  }
}
