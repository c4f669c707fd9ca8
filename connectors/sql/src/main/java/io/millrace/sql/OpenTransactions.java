package io.millrace.sql;

import com.google.common.collect.Sets;
import java.io.InterruptedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The transactions of a PostgreSQL database that have not ended, and so may still commit rows. Each
 * look ends the session's own transaction, so that two pulls never wait for each other.
 */
record OpenTransactions(Session session) {
  private static final String SESSION = "session ";
  private static final String PREPARED = "prepared ";
  private static final Duration PAUSE = Duration.ofMillis(100);

  /**
   * A transaction locks its own virtual id from its start, before it has written, and any login
   * sees that lock. Autovacuum has no user. A standby knows the primary's only by their numbers.
   */
  private static final String ALL =
      """
      SELECT 'session ' || pid || ' ' || virtualxid FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE locktype = 'virtualxid' AND virtualxid = virtualtransaction AND pid <> pg_backend_pid()
          AND datname = current_database() AND usesysid IS NOT NULL AND NOT pg_is_in_recovery()
      UNION ALL
      SELECT 'prepared ' || transaction FROM pg_prepared_xacts WHERE database = current_database()
      UNION ALL
      SELECT 'primary ' || id
        FROM txid_current_snapshot() now,
          generate_series(txid_snapshot_xmin(now), txid_snapshot_xmax(now) - 1) id
        WHERE pg_is_in_recovery() AND txid_status(id) = 'in progress'
      """;

  /** None on a server that only speaks PostgreSQL's protocol, and has no such views. */
  Set<String> now() throws SQLException {
    Set<String> open = new HashSet<>();
    try (ResultSet row = session.query(ALL)) {
      while (row.next()) {
        open.add(row.getString(1));
      }
    } catch (SQLException e) {
      if (!String.valueOf(e.getSQLState()).matches("42...|0A000")) {
        throw e;
      }
    }
    session.rollback();
    return open;
  }

  /** Waits a while for these to end, and returns the ones that have not. */
  List<String> outlasting(Collection<String> transactions, Duration patience)
      throws SQLException, InterruptedIOException {
    List<String> left = List.copyOf(transactions);
    for (long looks = patience.dividedBy(PAUSE); looks > 0 && !left.isEmpty(); looks--) {
      try {
        Thread.sleep(PAUSE.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
      left = remaining(left, now());
    }
    return left;
  }

  /** A session's transaction changes its name when it is prepared, so it may be any of those. */
  static List<String> remaining(Collection<String> earlier, Set<String> open) {
    Set<String> known = Set.copyOf(earlier);
    boolean mayBeRenamed =
        Sets.difference(known, open).stream().anyMatch(name -> name.startsWith(SESSION));
    return open.stream()
        .filter(name -> known.contains(name) || (mayBeRenamed && name.startsWith(PREPARED)))
        .sorted()
        .toList();
  }
}
