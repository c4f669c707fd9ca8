package io.millrace.ingest;

import io.millrace.event.BadEventException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Counts, by column, the values that were not numbers, and those that lost a fraction. */
final class NulledValues {
  private final Map<NulledCount.Key, NulledCount> byColumn = new LinkedHashMap<>();

  /** Empty text is a plain null, and is not counted. */
  void add(String column, @Nullable Object value) {
    if (!"".equals(value)) {
      count(column, value, false);
    }
  }

  void addCut(String column, @Nullable Object value) {
    count(column, value, true);
  }

  private void count(String column, @Nullable Object value, boolean cut) {
    byColumn.compute(
        new NulledCount.Key(column, cut),
        (key, known) ->
            known == null
                ? new NulledCount(column, 1, BadEventException.excerpt(value), cut)
                : known.plus(1));
  }

  /** Returns the counts so far, and starts again. */
  List<NulledCount> take() {
    List<NulledCount> counts = List.copyOf(byColumn.values());
    byColumn.clear();
    return counts;
  }
}
