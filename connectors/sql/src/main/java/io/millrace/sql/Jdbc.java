package io.millrace.sql;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Secret;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A database. Its address may hold a password.
 *
 * @param driverClass needed only by a plugin's driver that does not announce itself
 * @param session statements that set up each connection
 */
public record Jdbc(
    Secret url, @Nullable Login login, @Nullable String driverClass, List<String> session) {
  /**
   * An address of a built-in driver whose parameters read no file, load no class and name no other
   * host.
   */
  private static final Pattern PLAIN_URL =
      Pattern.compile(
          "(?i)jdbc:(postgresql|mysql|mariadb)://(?<hosts>[-\\w.:,\\[\\]]+)(/[^?]*)?"
              + "(\\?((user|password|ssl|sslMode|useSSL|requireSSL|verifyServerCertificate|tlsVersions|enabledTLSProtocols|currentSchema|ApplicationName|connectTimeout|socketTimeout"
              + "|characterEncoding|useUnicode|serverTimezone|allowPublicKeyRetrieval|zeroDateTimeBehavior|targetServerType)=[^&]*(&|$))*)?");

  /** Reads a {@code database} as Druid has it. */
  static Jdbc read(SpecNode database) {
    database.accept("type");
    SpecNode config = database.require("connectorConfig");
    config.accept("createTables", "host", "port", "dbcp");
    return read(
        config.require("connectURI"),
        ExternalResources.login(config, "user", "password"),
        database.get("driverClassName"),
        List.of());
  }

  /** Reads that of an Addax reader or writer. */
  static Jdbc readAddax(SpecNode parameter, SpecNode connection) {
    SpecNode password = parameter.get("password");
    if (password.json().asText().startsWith("${enc:")) {
      throw password.refusal("an encrypted password is not supported; use an environment provider");
    }
    parameter.require("username");
    return read(
        AddaxValues.only(connection.require("jdbcUrl")),
        ExternalResources.login(parameter, "username", "password"),
        connection.get("driver"),
        parameter.optional("session").texts());
  }

  private static Jdbc read(
      SpecNode url, @Nullable Login login, SpecNode driver, List<String> session) {
    if (!url.text().startsWith("jdbc:")) {
      throw url.refusal("expected a JDBC address, such as jdbc:postgresql://host:5432/database");
    }
    ExternalResources.refuseHidden(url);
    if (url.text().matches("jdbc:(postgresql|mysql|mariadb):[^?]*[@;].*")) {
      // The driver would quote parts of it, password and all, in its complaint.
      throw url.refusal(
          "cannot hold user:password@, or settings after a semicolon; use the keys user and password");
    }
    Matcher plain = PLAIN_URL.matcher(url.text());
    if (plain.matches()) {
      int port = Ascii.equalsIgnoreCase(plain.group(1), "postgresql") ? 5432 : 3306;
      Splitter.on(',')
          .split(plain.group("hosts"))
          .forEach(
              host -> url.needs(RequiredAccess.Kind.HOST, ExternalResources.withPort(host, port)));
    } else {
      url.needs(RequiredAccess.Kind.JDBC, url.text());
    }
    return new Jdbc(
        new Secret.Literal(url.text()), login, driver.parseIfPresent(Function.identity()), session);
  }
}
