package io.millrace.format;

import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to a sink. */
public sealed interface Row {
  /**
   * Adds a row, or replaces the one that has its key. A value is as a {@link RowWriter} takes it.
   * With no names, the values are in the order of the sink's columns.
   */
  record Put(List<String> names, @Nullable Object[] values) implements Row {
    public @Nullable Object value(String name) {
      int index = names.indexOf(name);
      return index < 0 ? null : values[index];
    }
  }

  /** Deletes the row whose key is this field. */
  record Delete(String keyField, String key) implements Row {}

  /** Deletes every row that has all of these values. */
  record DeleteAll(Map<String, String> where) implements Row {}

  /** What a morphline's {@code loadSolr} gave. */
  record ForSolr(SolrLocator collection, SolrUpdate update) implements Row {}
}
