package io.millrace.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import javax.net.ssl.SSLException;

/**
 * Connects to MySQL and MariaDB through MariaDB's driver, with the TLS that the address asks for.
 * MySQL's own driver is under the GPL.
 */
public final class MySqlDriver {
  private MySqlDriver() {}

  public static boolean accepts(String url) {
    return url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:");
  }

  public static Connection connect(String url, Properties properties) throws SQLException {
    MySqlAddress address = new MySqlAddress(url);
    if (!address.sslMode().equals(MySqlAddress.PREFERRED)) {
      return open(address.with(address.sslMode()), properties);
    }
    try {
      return open(address.with("REQUIRED"), properties);
    } catch (SQLException e) {
      if (lacksTls(e)) {
        return open(address.with("DISABLED"), properties);
      }
      throw e;
    }
  }

  private static Connection open(String url, Properties properties) throws SQLException {
    try {
      // The driver writes the address's parameters into the properties.
      return new org.mariadb.jdbc.Driver().connect(url, (Properties) properties.clone());
    } catch (SQLException e) {
      // Its message may quote the address, password and all.
      String message = String.valueOf(e.getMessage());
      throw message.contains(url)
          ? new SQLException(message.replace(url, "the address"), e.getSQLState(), e.getErrorCode())
          : e;
    }
  }

  /**
   * The server offers none, or none that this JVM accepts. The driver has no code for the first.
   */
  private static boolean lacksTls(Throwable failure) {
    return failure instanceof SSLException
        || String.valueOf(failure.getMessage()).contains("ssl not enabled in the server")
        || (failure.getCause() != null && lacksTls(failure.getCause()));
  }
}
