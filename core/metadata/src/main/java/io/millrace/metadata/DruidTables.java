package io.millrace.metadata;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.millrace.catalog.SegmentPayload;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.druid.time.Times;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/**
 * The statements that Millrace runs on Druid's tables.
 *
 * @param supervisorRows those that were read before, by their number; Druid never changes one
 */
record DruidTables(
    Connection connection,
    String base,
    int timeoutSeconds,
    Map<Long, DruidSupervisor> supervisorRows) {
  /** The SQL states of a missing table in PostgreSQL, in MySQL and MariaDB, and in Derby. */
  private static final Pattern NO_SUCH_TABLE = Pattern.compile("42P01|42S02|42X05");

  /** A row of the segments table. */
  record Row(String id, boolean used, String created, String start, String end, String version) {
    Interval interval() {
      return Times.interval(start + "/" + end);
    }
  }

  /** A segment that one of Druid's tasks has reserved. */
  record PendingSegment(String id, String created) {}

  private interface RowReader {
    void read(ResultSet row) throws SQLException;
  }

  List<Row> segments(String datasource) throws SQLException {
    List<Row> rows = new ArrayList<>();
    query(
        "SELECT id, used, created_date, start, $end, version FROM $_segments WHERE dataSource = ?",
        row ->
            rows.add(
                new Row(
                    row.getString(1),
                    row.getBoolean(2),
                    row.getString(3),
                    row.getString(4),
                    row.getString(5),
                    row.getString(6))),
        datasource);
    return rows;
  }

  /** Reads the payloads of a datasource's rows that have one of the ids. */
  void payloads(String datasource, Set<String> ids, BiConsumer<String, SegmentPayload> visitor)
      throws SQLException {
    if (!ids.isEmpty()) {
      query(
          "SELECT id, payload FROM $_segments WHERE dataSource = ?",
          row -> {
            String id = row.getString(1);
            if (ids.contains(id)) {
              visitor.accept(id, Json.read(row.getBytes(2), SegmentPayload.class));
            }
          },
          datasource);
    }
  }

  void insert(List<SegmentPayload> segments, long time) throws SQLException {
    String now = Interval.iso(time);
    batch(
        "INSERT INTO $_segments (id, dataSource, created_date, start, $end, partitioned, version, used, payload, used_status_last_updated)"
            + " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        segments.stream()
            .map(
                segment -> {
                  Interval interval = Interval.parse(segment.interval());
                  return List.<Object>of(
                      requireNonNull(segment.identifier()),
                      segment.dataSource(),
                      now,
                      Interval.iso(interval.start()),
                      Interval.iso(interval.end()),
                      true,
                      segment.version(),
                      true,
                      Json.write(segment),
                      now);
                })
            .toList());
  }

  void delete(List<String> ids) throws SQLException {
    batch("DELETE FROM $_segments WHERE id = ?", ids.stream().map(List::<Object>of).toList());
  }

  /** In the order of their last change. */
  List<DruidSupervisor> supervisors() throws SQLException {
    Set<Long> latest = new TreeSet<>();
    queryOverlordTable(
        "SELECT MAX(id) FROM $_supervisors GROUP BY spec_id", row -> latest.add(row.getLong(1)));
    supervisorRows.keySet().retainAll(latest);
    for (long number : List.copyOf(Sets.difference(latest, supervisorRows.keySet()))) {
      query(
          "SELECT spec_id, payload FROM $_supervisors WHERE id = ?",
          row ->
              supervisorRows.put(
                  number,
                  DruidSupervisor.of(row.getString(1), Json.read(row.getBytes(2), JsonNode.class))),
          number);
    }
    return latest.stream().map(supervisorRows::get).filter(Objects::nonNull).toList();
  }

  /** Those that are not published. Druid keeps the rows of the others for a while too. */
  List<PendingSegment> pendingSegments(String datasource) throws SQLException {
    List<PendingSegment> found = new ArrayList<>();
    queryOverlordTable(
        "SELECT p.id, p.created_date FROM $_pendingSegments p WHERE p.dataSource = ?"
            + " AND NOT EXISTS (SELECT 1 FROM $_segments s WHERE s.id = p.id) ORDER BY p.id",
        row -> found.add(new PendingSegment(row.getString(1), row.getString(2))),
        datasource);
    return found;
  }

  List<String> activeTasks(String datasource) throws SQLException {
    List<String> ids = new ArrayList<>();
    queryOverlordTable(
        "SELECT id FROM $_tasks WHERE datasource = ? AND active = ? ORDER BY id",
        row -> ids.add(row.getString(1)),
        datasource,
        true);
    return ids;
  }

  /** What Druid committed with a supervisor's segments. */
  List<JsonNode> commitMetadata(String supervisor) throws SQLException {
    List<JsonNode> found = new ArrayList<>();
    queryOverlordTable(
        "SELECT commit_metadata_payload FROM $_dataSource WHERE dataSource = ?",
        row -> found.add(Json.read(row.getBytes(1), JsonNode.class)),
        supervisor);
    return found;
  }

  /** The Overlord makes its tables, so a Druid that never had one lacks them. */
  private void queryOverlordTable(String sql, RowReader reader, Object... values)
      throws SQLException {
    // In PostgreSQL a failed statement would fail the whole transaction.
    Savepoint before = connection.setSavepoint();
    try {
      query(sql, reader, values);
    } catch (SQLException e) {
      if (!NO_SUCH_TABLE.matcher(String.valueOf(e.getSQLState())).matches()) {
        throw e;
      }
      connection.rollback(before);
    }
    connection.releaseSavepoint(before);
  }

  private void query(String sql, RowReader reader, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql)) {
      bind(statement, List.of(values));
      statement.setFetchSize(1_000);
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          reader.read(rows);
        }
      }
    }
  }

  private void batch(String sql, List<List<Object>> rows) throws SQLException {
    for (List<List<Object>> some : Lists.partition(rows, 500)) {
      try (PreparedStatement statement = prepare(sql)) {
        for (List<Object> row : some) {
          bind(statement, row);
          statement.addBatch();
        }
        statement.executeBatch();
      }
    }
  }

  private static void bind(PreparedStatement statement, List<Object> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
  }

  private PreparedStatement prepare(String sql) throws SQLException {
    String quote = connection.getMetaData().getIdentifierQuoteString();
    PreparedStatement statement =
        connection.prepareStatement(
            sql.replace("$_", base + "_").replace("$end", quote + "end" + quote));
    statement.setQueryTimeout(timeoutSeconds);
    return statement;
  }
}
