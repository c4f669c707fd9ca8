package io.millrace.sql;

import com.google.common.base.Splitter;
import io.millrace.chunk.BadInputException;
import io.millrace.event.BadEventException;
import io.millrace.event.Row;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The table of a sink, and the statements that change it. No name in them is a user's but those of
 * its own columns.
 */
final class TargetTable {
  private final Session session;
  private final String name;
  private final boolean replaces;
  private final List<String> labels = new ArrayList<>();
  private final Map<String, Target> columns = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Target> keys = new ArrayList<>();
  private final Map<List<Target>, String> inserts = new HashMap<>();

  /** A column. The database fills one that is {@code generated}, unless a row does. */
  record Target(String sql, SqlType type, int code, boolean generated) {}

  /**
   * A statement and its values.
   *
   * @param clearing what must run first, on a database that cannot insert or update in one
   */
  record Change(
      String sql, List<Target> columns, List<@Nullable Object> values, @Nullable Change clearing) {}

  TargetTable(Session session, SqlSink spec) throws SQLException {
    this.session = session;
    replaces = spec.replaces();
    List<String> parts = new ArrayList<>();
    for (String part : Splitter.on('.').split(spec.table())) {
      parts.add(
          part.matches("[A-Za-z_]\\w*") ? part : session.quoted(StringUtils.strip(part, "\"`")));
    }
    name = String.join(".", parts);
    // PostgreSQL keeps a statement that is prepared often, and fails it once the table changes.
    try (Statement once = session.statement()) {
      readColumns(once.executeQuery("SELECT * FROM " + name + " WHERE 1 = 0").getMetaData());
    }
    for (String key : spec.keyColumns()) {
      if (!columns.containsKey(key)) {
        throw new BadInputException(
            "keyColumns: the table has no column \""
                + key
                + "\"; it has "
                + String.join(", ", columns.keySet()));
      }
      keys.add(columns.get(key));
    }
  }

  /** Whether the row has a field for which the table had no column when it was read. */
  boolean lacksColumnFor(Row row) {
    return row instanceof Row.Put put && !columns.keySet().containsAll(put.names());
  }

  /** Throws {@link BadEventException} if the row does not suit the table. */
  Change change(Row row) {
    if (row instanceof Row.Put put) {
      return insert(put);
    }
    if (row instanceof Row.ForSolr) {
      throw refusal("loadSolr needs the sink solr");
    }
    Map<String, String> where =
        row instanceof Row.Delete delete
            ? Map.of(delete.keyField(), delete.key())
            : ((Row.DeleteAll) row).where();
    if (!columns.keySet().containsAll(where.keySet())) {
      throw refusal("a delete needs the columns " + where.keySet());
    }
    return delete(
        where.keySet().stream().map(columns::get).toList(), new ArrayList<>(where.values()));
  }

  /** The changes must have one statement. */
  void execute(List<Change> changes) throws SQLException {
    if (changes.size() > 1 && changes.get(0).clearing != null) {
      for (Change change : changes) {
        execute(List.of(change));
      }
      return;
    }
    if (changes.get(0).clearing != null) {
      execute(List.of(changes.get(0).clearing));
    }
    try (PreparedStatement statement = session.prepare(changes.get(0).sql)) {
      for (Change change : changes) {
        for (int i = 0; i < change.columns.size(); i++) {
          SqlParameters.set(
              statement, i + 1, change.columns.get(i), change.values.get(i), session.dialect());
        }
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  private void readColumns(ResultSetMetaData found) throws SQLException {
    Set<String> computed =
        replaces && session.dialect() != Dialect.OTHER ? session.computedColumns(found) : Set.of();
    for (int i = 1; i <= found.getColumnCount(); i++) {
      String label = found.getColumnLabel(i);
      labels.add(label);
      columns.put(
          label,
          new Target(
              session.quoted(label),
              SqlType.of(found, i, session.dialect()),
              found.getColumnType(i),
              found.isAutoIncrement(i) || computed.contains(label)));
    }
  }

  private Change insert(Row.Put put) {
    List<String> names = put.names().isEmpty() ? labels : put.names();
    if (names.size() != put.values().length) {
      throw refusal(
          "the row has %d values, and the table %d columns"
              .formatted(put.values().length, names.size()));
    }
    List<Target> filled = new ArrayList<>();
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < put.values().length; i++) {
      Target column = columns.get(names.get(i));
      if (column == null) {
        throw refusal(
            "the table has no column \""
                + BadEventException.excerpt(names.get(i))
                + "\"; list the fields to write as dimensions, or exclude this one");
      }
      filled.add(column);
      values.add(put.values()[i]);
    }
    if (filled.isEmpty()
        || !filled.containsAll(keys)
        || Set.copyOf(filled).size() < filled.size()) {
      throw refusal("a row needs each key column, and no column twice");
    }
    Change clearing =
        session.dialect() != Dialect.OTHER || keys.isEmpty()
            ? null
            : delete(keys, keys.stream().map(key -> values.get(filled.indexOf(key))).toList());
    return new Change(inserts.computeIfAbsent(filled, this::insertOf), filled, values, clearing);
  }

  /**
   * A row replaces all of the one before it, so a column that it lacks goes back to its default.
   */
  private String insertOf(List<Target> filled) {
    String insert =
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                name,
                list(filled, "%s"),
                String.join(", ", Collections.nCopies(filled.size(), "?")));
    List<Target> replaced =
        columns.values().stream()
            .filter(column -> filled.contains(column) || !column.generated)
            .toList();
    return switch (replaces ? session.dialect() : Dialect.OTHER) {
      case POSTGRESQL ->
          insert
              + " ON CONFLICT ("
              + list(keys, "%s")
              + ") DO UPDATE SET "
              + list(replaced, "%1$s = EXCLUDED.%1$s");
      case MARIADB -> insert + " ON DUPLICATE KEY UPDATE " + list(replaced, "%1$s = VALUES(%1$s)");
      case OTHER -> insert;
    };
  }

  private Change delete(List<Target> by, List<@Nullable Object> values) {
    return new Change(
        "DELETE FROM "
            + name
            + " WHERE "
            + by.stream().map(column -> column.sql + " = ?").collect(Collectors.joining(" AND ")),
        by,
        values,
        null);
  }

  private static String list(List<Target> some, String format) {
    return some.stream()
        .map(column -> format.formatted(column.sql))
        .collect(Collectors.joining(", "));
  }

  private static BadEventException refusal(String reason) {
    return new BadEventException(BadEventException.Kind.SINK, reason);
  }
}
