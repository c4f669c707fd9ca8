package io.millrace.sql;

import io.millrace.chunk.BadInputException;
import io.millrace.jdbc.MySqlDriver;
import io.millrace.pipeline.Login;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** Finds the JDBC driver of an address. */
final class Drivers {
  private Drivers() {}

  static Connection connect(Jdbc database, Dialect dialect, List<ClassLoader> plugins)
      throws SQLException {
    Properties properties = new Properties();
    dialect.configure(properties);
    Login login = database.login();
    if (login != null) {
      properties.put("user", login.name().reveal());
      properties.put("password", login.password().reveal());
    }
    String url = database.url().reveal();
    if (dialect == Dialect.MARIADB) {
      return MySqlDriver.connect(url, properties);
    }
    List<Driver> candidates =
        dialect == Dialect.POSTGRESQL
            ? List.of(new org.postgresql.Driver())
            : ofPlugins(plugins, database.driverClass());
    for (Driver driver : candidates) {
      if (driver.acceptsURL(url)) {
        return driver.connect(url, properties);
      }
    }
    throw new BadInputException(
        "no JDBC driver takes this "
            + url.replaceFirst("^(jdbc:\\w*).*", "$1")
            + " address; check it, or put its driver's jar in the plugins folder (millrace.plugins-dir)");
  }

  private static List<Driver> ofPlugins(List<ClassLoader> plugins, @Nullable String className) {
    List<Driver> drivers = new ArrayList<>();
    for (ClassLoader plugin : plugins) {
      ServiceLoader.load(Driver.class, plugin).forEach(drivers::add);
      if (className != null && plugin.getResource(className.replace('.', '/') + ".class") != null) {
        try {
          drivers.add(
              0,
              Class.forName(className, false, plugin)
                  .asSubclass(Driver.class)
                  .getConstructor()
                  .newInstance());
        } catch (ReflectiveOperationException | ClassCastException e) {
          throw new BadInputException(className + " is not a JDBC driver");
        }
      }
    }
    return drivers;
  }
}
