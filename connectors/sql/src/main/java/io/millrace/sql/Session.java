package io.millrace.sql;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.StartOverException;
import io.millrace.chunk.UnreachableException;
import io.millrace.spec.Redaction;
import java.io.Closeable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGResultSetMetaData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to a database, whose times are in UTC. */
final class Session implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final int FIRST_FETCH_ROWS = 16;

  /**
   * Lost connections, a server that is stopping or starting, one that is full, a deadlock, and a
   * killed query.
   */
  private static final Pattern PASSING_STATE =
      Pattern.compile("08...|57P0[1-3]|53[0-3]00|40001|40P01|70100");

  private final String url;
  private final Dialect dialect;
  private final List<String> ownSettings;
  private final Connection connection;

  /**
   * A view of a PostgreSQL database that other sessions can take up while its own lasts.
   *
   * @param state the transactions that it sees, which a later view shares if none has committed
   *     since
   */
  record Snapshot(String id, String state) {}

  Session(Jdbc database, List<ClassLoader> plugins) {
    url = database.url().reveal();
    dialect = Dialect.of(url);
    ownSettings = database.session();
    try {
      connection = Drivers.connect(database, dialect, plugins);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  Dialect dialect() {
    return dialect;
  }

  /** Starts a read-only transaction, in a snapshot if one is given. */
  void begin(@Nullable Snapshot snapshot) throws SQLException {
    connection.setAutoCommit(false);
    if (dialect == Dialect.POSTGRESQL) {
      connection.setReadOnly(true);
      connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    }
    if (snapshot != null) {
      join(snapshot);
    }
    for (String setting : Iterables.concat(dialect.settings(), ownSettings)) {
      execute(setting);
    }
  }

  /** Starts the transaction, and returns its snapshot if the database can share one. */
  @Nullable Snapshot beginShared() throws SQLException {
    begin(null);
    if (dialect != Dialect.POSTGRESQL) {
      return null;
    }
    try {
      execute("SET LOCAL idle_in_transaction_session_timeout = 0");
      return new Snapshot(text("SELECT pg_export_snapshot()"), state());
    } catch (SQLException e) {
      LOG.debug("the server speaks PostgreSQL's protocol, but shares no snapshots", e);
      connection.rollback();
      begin(null);
      return null;
    }
  }

  void beginWriting() throws SQLException {
    for (String setting : Iterables.concat(dialect.writingSettings(), ownSettings)) {
      execute(setting);
    }
    connection.setAutoCommit(false);
  }

  PreparedStatement prepare(String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }

  Statement statement() throws SQLException {
    return connection.createStatement();
  }

  void commit() throws SQLException {
    connection.commit();
  }

  void rollback() throws SQLException {
    connection.rollback();
  }

  /** The columns of a query, which is not run. */
  ResultSetMetaData describe(String sql) throws SQLException {
    ResultSetMetaData columns = connection.prepareStatement(sql).getMetaData();
    if (columns == null) {
      throw new BadInputException("it is not a query that returns rows");
    }
    return columns;
  }

  /** A cursor, which fetches a few rows at a time. It ends with the session. */
  ResultSet query(String sql) throws SQLException {
    PreparedStatement statement = dialect.prepareQuery(connection, sql);
    statement.setFetchSize(FIRST_FETCH_ROWS);
    return statement.executeQuery();
  }

  /** The columns that the database computes from others, in the table that a result is of. */
  Set<String> computedColumns(ResultSetMetaData result) throws SQLException {
    String table = result.getTableName(1);
    String schema = result instanceof PGResultSetMetaData own ? own.getBaseSchemaName(1) : null;
    Set<String> computed = new HashSet<>();
    try (ResultSet column =
        connection
            .getMetaData()
            .getColumns(Strings.emptyToNull(result.getCatalogName(1)), schema, table, "%")) {
      while (column.next()) {
        // The name was taken as a pattern, so other tables may match it.
        if (table.equals(column.getString("TABLE_NAME"))
            && "YES".equals(column.getString("IS_GENERATEDCOLUMN"))) {
          computed.add(column.getString("COLUMN_NAME"));
        }
      }
    }
    return computed;
  }

  String quoted(String column) throws SQLException {
    String quote = connection.getMetaData().getIdentifierQuoteString().strip();
    return quote + (quote.isEmpty() ? column : column.replace(quote, quote + quote)) + quote;
  }

  /** The cause in one line, without the address, which may hold a password. */
  BadInputException failure(SQLException e) {
    String cause =
        Redaction.of(String.valueOf(e.getMessage()).replace(url, "the address"))
            .replaceFirst("\\(conn=\\d+\\) |ERROR: |FATAL: ", "")
            .lines()
            .findFirst()
            .orElse("");
    boolean passing =
        PASSING_STATE.matcher(Strings.nullToEmpty(e.getSQLState())).matches() || dialect.mayPass(e);
    return passing ? new UnreachableException(cause) : new BadInputException(cause);
  }

  /** Hangs up first, since closing a MariaDB cursor reads all the rest of its rows. */
  @Override
  public void close() {
    try (connection) {
      if (dialect == Dialect.MARIADB) {
        connection.abort(Runnable::run);
      } else {
        connection.rollback();
      }
    } catch (SQLException e) {
      LOG.debug("the connection was broken already", e);
    }
  }

  private void join(Snapshot snapshot) throws SQLException {
    try {
      execute("SET TRANSACTION SNAPSHOT '" + snapshot.id.replace("'", "''") + "'");
    } catch (SQLException gone) {
      connection.rollback();
      if (!state().equals(snapshot.state)) {
        throw new StartOverException("the snapshot that it was being read from has ended");
      }
    }
  }

  private String state() throws SQLException {
    return text("SELECT txid_current_snapshot()");
  }

  private String text(String sql) throws SQLException {
    try (ResultSet row = query(sql)) {
      row.next();
      return row.getString(1);
    }
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = statement()) {
      statement.execute(sql);
    }
  }
}
