package io.millrace.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Manifests;
import io.millrace.columns.Json;
import io.millrace.query.output.Printer;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBFunctions;

/**
 * Runs each query in a DuckDB of its own, in which datasources are views of their latest commits.
 */
public final class Queries {
  private final DeepStorage storage;
  private final Catalogs catalogs;
  private final Properties settings = new Properties();
  private boolean onlySelect;

  private Queries(DeepStorage storage) {
    this.storage = storage;
    catalogs = new Catalogs(storage);
    settings.put(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
    settings.put("autoinstall_known_extensions", "false");
  }

  /**
   * For whoever runs this process: any statement, on any file. What does not fit in memory goes in
   * the folder.
   */
  public static Queries trusted(DeepStorage storage, Path spillFolder) {
    Queries queries = new Queries(storage);
    queries.settings.put("temp_directory", spillFolder.toString());
    return queries;
  }

  /**
   * One SELECT, which reaches nothing but datasources. The memory is only what DuckDB keeps count
   * of.
   */
  public static Queries confined(DeepStorage storage, long memoryMib) {
    Queries queries = new Queries(storage);
    queries.onlySelect = true;
    queries.settings.put("memory_limit", memoryMib + "MiB");
    queries.settings.put("temp_directory", "");
    queries.settings.put("autoload_known_extensions", "false");
    queries.settings.put("enable_external_access", "false");
    return queries;
  }

  /**
   * Prints at most {@code limit} rows, and returns whether there were more. Throws {@link
   * QueryException}.
   */
  public boolean run(String sql, long limit, Printer printer) throws IOException {
    if (sql.isBlank()) {
      throw new QueryException("the query is empty");
    }
    Map<String, SqlTable> tables = new ConcurrentHashMap<>();
    try (SegmentScan scan = new SegmentScan(storage, tables)) {
      try (Connection database = new DuckDBDriver().connect("jdbc:duckdb:", settings);
          Statement statement = database.createStatement()) {
        DuckDBFunctions.tableFunction()
            .withName(SegmentScan.NAME)
            .withParameter(String.class)
            .withProjectionPushdown()
            .withFunction(scan)
            .register(database);
        JsonNode syntax = ask(database, "SELECT json_serialize_sql(?::VARCHAR)", sql);
        boolean isSelect = syntax.path("statements").size() == 1;
        if (onlySelect && !isSelect && !syntax.path("error_type").asText().equals("parser")) {
          throw new QueryException(
              "over HTTP, a query is one SELECT, DESCRIBE, SHOW or SUMMARIZE, and a PIVOT must list its values with IN");
        }
        statement.execute("SET TimeZone = 'UTC'; SET lock_configuration = " + onlySelect);
        for (String name : datasources(syntax)) {
          SqlTable table = SqlTable.of(name, catalogs.latest(name, Catalog::served), storage);
          tables.put(name, table);
          statement.execute(table.view());
        }
        if (isSelect) {
          // In one transaction, the plan and the query have the same now().
          database.setAutoCommit(false);
          scan.skipAllBut(
              TimeBounds.of(
                  ask(database, "SELECT json_serialize_plan(?::VARCHAR, optimize := true)", sql)));
        }
        return execute(database, sql, limit, printer);
      } catch (SQLException e) {
        scan.throwFailure();
        throw new QueryException(
            StringUtils.substringBefore(
                    String.valueOf(e.getMessage())
                        .replaceFirst("(?s)^.*?pending query result\\s*Error: ", ""),
                    "\n\nPossible solutions")
                .strip());
      }
    }
  }

  private static boolean execute(Connection database, String sql, long limit, Printer printer)
      throws SQLException, IOException {
    try (PreparedStatement query = database.prepareStatement(sql)) {
      return query.execute() && Results.print(query.getResultSet(), limit, printer);
    }
  }

  /**
   * Those that a statement names or, if it names none, all, so that they can be listed or
   * suggested.
   */
  private List<String> datasources(JsonNode syntax) throws IOException {
    List<String> named =
        syntax.findValuesAsText("table_name").stream()
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    List<String> exact = named.stream().filter(catalogs::has).toList();
    if (!named.isEmpty() && exact.equals(named)) {
      return named;
    }
    // To DuckDB, names that differ only in letter case are the same.
    ListMultimap<String, String> all =
        Multimaps.index(new Manifests(storage).datasources(), Ascii::toLowerCase);
    List<String> wanted =
        Stream.concat(
                exact.stream(),
                named.stream()
                    .map(name -> all.get(Ascii.toLowerCase(name)))
                    .filter(alike -> alike.size() == 1)
                    .flatMap(List::stream))
            .distinct()
            .toList();
    return wanted.isEmpty()
        ? all.asMap().values().stream()
            .filter(alike -> alike.size() == 1)
            .flatMap(Collection::stream)
            .toList()
        : wanted;
  }

  private static JsonNode ask(Connection database, String question, String sql)
      throws SQLException {
    try (PreparedStatement statement = database.prepareStatement(question)) {
      statement.setString(1, sql);
      try (ResultSet answer = statement.executeQuery()) {
        answer.next();
        return Json.read(
            answer
                .getString(1)
                .replaceAll("\"value\":-?(NaN|Infinity)", "\"value\":null")
                .getBytes(UTF_8),
            JsonNode.class);
      } catch (IllegalArgumentException e) {
        throw new QueryException("the query is nested too deeply");
      }
    }
  }
}
