package io.millrace.sql;

import io.millrace.jdbc.MySqlDriver;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Properties;

/** What differs between databases. */
enum Dialect {
  POSTGRESQL {
    @Override
    void configure(Properties properties) {
      properties.put("ApplicationName", "millrace");
      properties.put("tcpKeepAlive", "true");
    }

    /** Without synchronized scans, a query that is run again gives its rows in the same order. */
    @Override
    List<String> settings() {
      return List.of("SET LOCAL TIME ZONE 'UTC'", "SET LOCAL synchronize_seqscans = off");
    }

    @Override
    List<String> writingSettings() {
      return List.of("SET TIME ZONE 'UTC'");
    }

    /** A lock that was not free in time. */
    @Override
    boolean mayPass(SQLException failure) {
      return "55P03".equals(failure.getSQLState());
    }
  },

  /** MySQL too, which the same driver reads. */
  MARIADB {
    @Override
    void configure(Properties properties) {
      properties.put("yearIsDateType", "false");
    }

    @Override
    PreparedStatement prepareQuery(Connection connection, String sql) throws SQLException {
      return MySqlBinary.prepare(connection, sql);
    }

    /** The server would hang up on a reader that waits a minute for the rest of the fleet. */
    @Override
    List<String> settings() {
      return List.of(
          "SET time_zone = '+00:00', net_write_timeout = 86400", "START TRANSACTION READ ONLY");
    }

    /** Unless it is strict, the server cuts a value to fit. */
    @Override
    List<String> writingSettings() {
      return List.of(
          "SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')");
    }

    /**
     * The server gives these the same state as some faults of a row. The exception's class says
     * nothing, since the driver takes any state that it does not know for a lost connection.
     */
    @Override
    boolean mayPass(SQLException failure) {
      return switch (failure.getErrorCode()) {
        case 1205, 1206, 1637 -> true; // No lock, or no room for a transaction.
        case 1290, 1836 -> true; // Read-only, as during a failover.
        case 1021, 1114, 1037, 1041 -> true; // Out of disk or memory.
        case 1040, 1203, 1226 -> true; // Out of connections.
        case 1180 -> true; // The commit failed.
        default -> false;
      };
    }
  },

  OTHER;

  static Dialect of(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      return POSTGRESQL;
    }
    return MySqlDriver.accepts(url) ? MARIADB : OTHER;
  }

  void configure(Properties properties) {}

  PreparedStatement prepareQuery(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }

  /** Whether it is worth waiting after a failure whose standard state does not say so. */
  boolean mayPass(SQLException failure) {
    return failure instanceof SQLRecoverableException
        || failure instanceof SQLTransientConnectionException
        || failure instanceof SQLNonTransientConnectionException;
  }

  List<String> writingSettings() {
    return List.of();
  }

  /** Statements that start a transaction that reads. */
  List<String> settings() {
    return List.of();
  }

  /**
   * Whether {@link ResultSet#getBytes} gives the UTF-8 of a text column, which saves making a
   * string.
   */
  boolean hasRawText() {
    return this != OTHER;
  }
}
