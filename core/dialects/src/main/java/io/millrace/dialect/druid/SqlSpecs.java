package io.millrace.dialect.druid;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.Increment;
import io.millrace.pipeline.Jdbc;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an {@code sql} input source. */
public final class SqlSpecs {
  private static final int DEFAULT_RANGES = 4;

  /**
   * An address of a built-in driver whose parameters read no file, load no class and name no other
   * host.
   */
  private static final Pattern PLAIN_URL =
      Pattern.compile(
          "(?i)jdbc:(postgresql|mysql|mariadb)://(?<hosts>[-\\w.:,\\[\\]]+)(/[^?]*)?"
              + "(\\?((user|password|ssl|sslMode|useSSL|requireSSL|verifyServerCertificate|tlsVersions|enabledTLSProtocols|currentSchema|ApplicationName|connectTimeout|socketTimeout"
              + "|characterEncoding|useUnicode|serverTimezone|allowPublicKeyRetrieval|zeroDateTimeBehavior|targetServerType)=[^&]*(&|$))*)?");

  /** The last semicolon, and the comments after it. */
  private static final Pattern TERMINATOR =
      Pattern.compile(";(?:[;\\s]|--[^\\n']*+|/\\*[^*']*+\\*/)*+$");

  /** Each range runs the query anew, and with these it may have other rows each time. */
  private static final Pattern UNREPEATABLE =
      Pattern.compile(
          "(?i)\\b(limit\\s+\\d|offset\\s+\\d|fetch\\s+(first|next)|top\\s*[(\\d]|tablesample|(rand|random|row_number|uuid)\\s*\\()");

  private SqlSpecs() {}

  /** A supervisor. */
  static Source pulls(SpecNode io) {
    SpecNode source = io.require("inputSource");
    source.require("type").oneOf("sql");
    source.require("incremental");
    SpecNode written = io.require("pullPeriod");
    Duration period = written.parse(Times::period);
    if (period.toSeconds() < 1) {
      throw written.refusal("must be at least PT1S");
    }
    return new Source.Pulls(read(source), period);
  }

  static Source.Sql read(SpecNode source) {
    SpecNode listed = source.require("sqls");
    List<String> queries = listed.texts().stream().map(SqlSpecs::unterminated).toList();
    SpecNode incremental = source.get("incremental");
    if (queries.isEmpty() || (incremental.isPresent() && queries.size() > 1)) {
      throw listed.refusal(
          queries.isEmpty() ? "lists no query" : "an incremental source has one query");
    }
    SpecNode split = source.get("splitColumn");
    boolean repeatable = queries.stream().noneMatch(sql -> UNREPEATABLE.matcher(sql).find());
    if (split.isPresent() && !repeatable) {
      split.warn(
          "has no effect: a query that limits, samples or numbers its rows could give each range other ones");
    }
    return new Source.Sql(
        database(source.require("database")),
        queries,
        source.get("foldCase").flag(false),
        repeatable ? split.parseIfPresent(Function.identity()) : null,
        (int) source.setting("splitCount").number(DEFAULT_RANGES, 1, 1_000),
        incremental.isPresent() ? increment(incremental) : null);
  }

  public static String unterminated(String sql) {
    return TERMINATOR.matcher(sql).replaceFirst("");
  }

  private static Increment increment(SpecNode spec) {
    SpecNode keys = spec.require("keyColumns");
    if (keys.texts().isEmpty()) {
      throw keys.refusal("list the columns that tell one row from another");
    }
    SpecNode lookBack = spec.get("lookBack");
    if (lookBack.isPresent()
        && !lookBack.text().matches("\\d+(\\.\\d+)?")
        && lookBack.parse(Times::period).isNegative()) {
      throw lookBack.refusal("cannot be negative");
    }
    return new Increment(
        spec.require("column").text(),
        keys.texts(),
        lookBack.parseIfPresent(Function.identity()),
        spec.get("startAfter").parseIfPresent(Function.identity()),
        spec.get("continues").parseIfPresent(Function.identity()));
  }

  public static Jdbc database(SpecNode database) {
    database.accept("type");
    SpecNode config = database.require("connectorConfig");
    config.accept("createTables", "host", "port", "dbcp");
    return database(
        config.require("connectURI"),
        ExternalResources.login(config, "user", "password"),
        database.get("driverClassName"));
  }

  public static Jdbc database(SpecNode url, @Nullable Login login, SpecNode driver) {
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
        new Secret.Literal(url.text()),
        login,
        driver.parseIfPresent(Function.identity()),
        List.of());
  }
}
