package io.millrace.sql;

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
  },

  /** MySQL too, which the same driver reads. */
  MARIADB {
    @Override
    void configure(Properties properties) {
      properties.put("allowLocalInfile", "false");
      properties.put("yearIsDateType", "false");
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
  },

  OTHER;

  static Dialect of(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      return POSTGRESQL;
    }
    return url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:") ? MARIADB : OTHER;
  }

  void configure(Properties properties) {}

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
