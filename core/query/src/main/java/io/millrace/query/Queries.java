package io.millrace.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Recency;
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
import java.util.List;
import java.util.Properties;
import org.apache.commons.lang3.StringUtils;
import org.duckdb.DuckDBDriver;
import org.duckdb.DuckDBFunctions;

/**
 * Runs each query in a DuckDB of its own, in which datasources are views of their latest commits
 * and their live rows.
 */
public final class Queries {
  private final DeepStorage storage;
  private final Catalogs catalogs;
  private final Properties settings = new Properties();
  private boolean onlySelect;

  /**
   * What a result lacks.
   *
   * @param truncated whether there were more rows than the limit
   * @param publishedOnly the streams that it read without their live rows
   */
  public record Outcome(boolean truncated, List<Recency> publishedOnly) {}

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

  /** Prints at most {@code limit} rows. Throws {@link QueryException}. */
  public Outcome run(String sql, long limit, Printer printer, LiveSource live) throws IOException {
    if (sql.isBlank()) {
      throw new QueryException("the query is empty");
    }
    try (SqlTables tables = new SqlTables(storage, catalogs, live);
        SegmentScan scan = new SegmentScan(storage, tables)) {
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
        for (SqlTable table : tables.open(syntax)) {
          statement.execute(table.view());
        }
        if (isSelect) {
          // In one transaction, the plan and the query have the same now().
          database.setAutoCommit(false);
          scan.skipAllBut(
              TimeBounds.of(
                  ask(database, "SELECT json_serialize_plan(?::VARCHAR, optimize := true)", sql)));
        }
        boolean truncated = execute(database, sql, limit, printer);
        if (!truncated) {
          scan.throwFailure();
          requireWhole(statement);
        }
        return new Outcome(truncated, tables.publishedOnly(scan.scanned()));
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

  /** DuckDB's driver ends a streamed result quietly at an error. Only the transaction shows it. */
  private static void requireWhole(Statement statement) {
    try {
      statement.execute("SELECT 1");
    } catch (SQLException e) {
      throw new QueryException(
          "the query failed part of the way through its result, and DuckDB does not say why. With an ORDER BY it does");
    }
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
