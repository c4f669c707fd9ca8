package io.millrace.metadata;

import static java.util.Objects.requireNonNull;

import io.millrace.jdbc.MySqlDriver;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Druid's tables in PostgreSQL, MySQL, MariaDB or Derby, as Druid 28 and later lay them out. */
public final class MetadataStore implements AutoCloseable {
  private static final int TIMEOUT_SECONDS = 20;

  private final String url;
  private final Connector driver;
  private final Properties properties = new Properties();
  private final Supplier<@Nullable String> password;
  private final String tableBase;
  private final Map<Long, DruidSupervisor> supervisorRows = new HashMap<>();
  private @Nullable Connection connection;

  interface Connector {
    @Nullable Connection connect(String url, Properties properties) throws SQLException;
  }

  /** Statements that take effect together. */
  interface Transaction<T> {
    T run(DruidTables tables) throws SQLException;
  }

  /**
   * Connects on first use. Throws {@link IllegalArgumentException} if the settings cannot be right.
   */
  public MetadataStore(
      String url, @Nullable String user, Supplier<@Nullable String> password, String tableBase) {
    this(url, driverOf(url), user, password, tableBase);
  }

  MetadataStore(
      String url,
      Connector driver,
      @Nullable String user,
      Supplier<@Nullable String> password,
      String tableBase) {
    this.url = url;
    this.driver = driver;
    this.password = password;
    this.tableBase = tableBase;
    if (!tableBase.matches("\\w+")) {
      throw new IllegalArgumentException(
          "the base of Druid's table names may have only letters, digits and _");
    }
    if (user != null) {
      properties.put("user", user);
    }
    if (url.startsWith("jdbc:postgresql:")) {
      properties.put("socketTimeout", String.valueOf(3 * TIMEOUT_SECONDS));
    } else if (MySqlDriver.accepts(url)) {
      properties.put("socketTimeout", String.valueOf(3_000 * TIMEOUT_SECONDS));
    }
  }

  private static Connector driverOf(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      return new org.postgresql.Driver()::connect;
    }
    if (MySqlDriver.accepts(url)) {
      return MySqlDriver::connect;
    }
    if (url.startsWith("jdbc:derby://")) {
      return new org.apache.derby.jdbc.ClientDriver()::connect;
    }
    throw new IllegalArgumentException(
        "the address of Druid's metadata store must start with jdbc:postgresql:, jdbc:mysql:, jdbc:mariadb: or jdbc:derby://");
  }

  /** After a failure, the next transaction has a new connection. */
  synchronized <T> T inTransaction(Transaction<T> transaction) throws IOException {
    try {
      Connection open = connect();
      T result = transaction.run(new DruidTables(open, tableBase, TIMEOUT_SECONDS, supervisorRows));
      open.commit();
      return result;
    } catch (SQLException e) {
      close();
      // A driver's message may quote the address, password and all.
      String reason =
          String.valueOf(e.getMessage())
              .replace(url, "the address")
              .replaceFirst("\\(conn=\\d+\\) ", "");
      throw new IOException("Druid's metadata store: " + reason);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public synchronized void close() {
    try (Connection open = connection) {
      if (open != null) {
        open.rollback();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(MetadataStore.class).debug("the connection was broken already");
    }
    connection = null;
    supervisorRows.clear();
  }

  private Connection connect() throws SQLException {
    if (connection == null) {
      Optional.ofNullable(password.get()).ifPresent(secret -> properties.put("password", secret));
      connection = requireNonNull(driver.connect(url, properties));
      connection.setAutoCommit(false);
    }
    return connection;
  }
}
