package io.millrace.sql;

import com.google.common.collect.Lists;
import io.millrace.chunk.BadInputException;
import io.millrace.event.Event;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.KnownColumns;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The columns of a query's result, under the names that a spec knows them by. */
record ResultColumns(List<Entry> all) {
  /** {@code label} is what the database calls it, and {@code index} counts from 1. */
  record Entry(String name, String label, int index, SqlType type) {
    /** Addax reads MySQL's boolean as the number that it is, and so does a sum a string of bits. */
    Entry readBy(Pipeline pipeline) {
      if (type == SqlType.TINY_BOOLEAN && pipeline.format() instanceof Format.Positional) {
        return new Entry(name, label, index, SqlType.WHOLE);
      }
      return type == SqlType.BIT_STRING && pipeline.columns().numericFields().contains(name)
          ? new Entry(name, label, index, SqlType.BIT_STRING_NUMBER)
          : this;
    }
  }

  static ResultColumns of(ResultSetMetaData columns, Dialect dialect, boolean foldCase)
      throws SQLException {
    List<Entry> all = new ArrayList<>();
    for (int index = 1; index <= columns.getColumnCount(); index++) {
      String label = columns.getColumnLabel(index);
      all.add(
          new Entry(
              foldCase ? label.toLowerCase(Locale.ROOT) : label,
              label,
              index,
              SqlType.of(columns, index, dialect)));
    }
    return new ResultColumns(all);
  }

  List<String> names() {
    return Lists.transform(all, Entry::name);
  }

  /** The column that a key of the spec names. */
  Entry get(String name, String key) {
    return all.stream()
        .filter(column -> column.name.equals(name) || column.label.equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    key + ": " + KnownColumns.absence("the query", name, names(), Set.of())));
  }

  /** Refuses a field that none of a job's queries has, or that one has twice. */
  static void requireFields(Pipeline pipeline, List<ResultColumns> queries) {
    Event event = pipeline.newInputEvent();
    for (ResultColumns query : queries) {
      Set<String> seen = new HashSet<>();
      for (String name : query.names()) {
        if (!seen.add(name)
            && event.reads(name)
            && !(pipeline.format() instanceof Format.Positional)) {
          throw new BadInputException(
              "the query has two columns named \"" + name + "\"; give one an alias");
        }
      }
    }
    KnownColumns.require(
        pipeline,
        "the query",
        queries.stream().flatMap(query -> query.names().stream()).distinct().toList(),
        Set.of());
  }
}
