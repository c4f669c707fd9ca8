package io.millrace.jdbc;

import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A JDBC address that may be written for MySQL's own driver, in the terms of MariaDB's. */
final class MySqlAddress {
  static final String PREFERRED = "PREFERRED";

  private static final Pattern TLS_OF_ONE_HOST =
      Pattern.compile("(?i)[(,]\\s*(useSSL|requireSSL|verifyServerCertificate)\\s*=");
  private static final Map<String, String> RENAMED =
      Map.of(
          "tlsVersions", "enabledSslProtocolSuites",
          "enabledTLSProtocols", "enabledSslProtocolSuites",
          "tlsCiphersuites", "enabledSslCipherSuites");

  private final String location;
  private final Map<String, String> parameters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final String sslMode;

  MySqlAddress(String url) throws SQLException {
    String[] halves = url.split("\\?", 2);
    location = halves[0].replaceFirst("^jdbc:mysql:", "jdbc:mariadb:");
    if (TLS_OF_ONE_HOST.matcher(location).find()) {
      throw new SQLException("write useSSL, requireSSL and verifyServerCertificate after the ?");
    }
    if (halves.length > 1) {
      for (String parameter : halves[1].split("&", -1)) {
        String[] pair = parameter.split("=", 2);
        parameters.put(pair[0], pair.length > 1 ? pair[1] : "");
      }
    }
    sslMode = readSslMode(url.startsWith("jdbc:mysql:"));
    // With useSSL, the driver would pay no heed to the mode.
    Set.of("", "sslMode", "useSSL", "requireSSL", "verifyServerCertificate")
        .forEach(parameters::remove);
    RENAMED.forEach(
        (theirs, ours) ->
            Optional.ofNullable(parameters.remove(theirs))
                .ifPresent(value -> parameters.putIfAbsent(ours, value)));
    // Otherwise a statement, or the server, could have any file of this machine sent.
    parameters.put("allowLocalInfile", "false");
  }

  /** {@link #PREFERRED}, or a mode for the driver to read. */
  String sslMode() {
    return sslMode;
  }

  String with(String mode) {
    return parameters.entrySet().stream()
        .map(parameter -> parameter.getKey() + "=" + parameter.getValue())
        .collect(Collectors.joining("&", location + "?", "&sslMode=" + mode));
  }

  /** MySQL's driver prefers TLS unless it is told otherwise, and MariaDB's does without. */
  private String readSslMode(boolean mysql) throws SQLException {
    String written = parameters.getOrDefault("sslMode", "");
    if (!written.isEmpty()) {
      return written.toUpperCase(Locale.ROOT);
    }
    if (!flag("useSSL", true)) {
      return "DISABLED";
    }
    boolean asked = parameters.containsKey("useSSL");
    if (asked && (!mysql || parameters.containsKey("serverSslCert"))) {
      // These are MariaDB's own terms, in which useSSL checks all that is not waived.
      if (flag("trustServerCertificate", false) || !flag("verifyServerCertificate", true)) {
        return "REQUIRED";
      }
      return flag("disableSslHostnameVerification", false) ? "VERIFY_CA" : "VERIFY_IDENTITY";
    }
    if (flag("verifyServerCertificate", false)) {
      return "VERIFY_CA";
    }
    if (asked
        && !parameters.containsKey("requireSSL")
        && !parameters.containsKey("verifyServerCertificate")) {
      // The two drivers differ on useSSL by itself, so the stricter one counts.
      return "VERIFY_IDENTITY";
    }
    if (flag("requireSSL", asked)) {
      return "REQUIRED";
    }
    return mysql ? PREFERRED : "DISABLED";
  }

  private boolean flag(String name, boolean usual) throws SQLException {
    return switch (parameters.getOrDefault(name, String.valueOf(usual)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "1", "" -> true;
      case "false", "no", "0" -> false;
      default -> throw new SQLException(name + " in the address must be true or false");
    };
  }
}
