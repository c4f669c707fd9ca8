package io.millrace.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A private PostgreSQL or MariaDB from the system's packages. */
final class Database implements AutoCloseable {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final Kind kind;
  private final Path folder;
  private final int port = Checkout.freePort();
  private final List<String> options;
  private Process process;

  enum Kind {
    POSTGRESQL,
    MARIADB
  }

  /** The options are for the server's command line. */
  Database(Kind kind, String... options) throws IOException, InterruptedException, SQLException {
    this.kind = kind;
    this.options = List.of(options);
    // PostgreSQL does not run as root, so this folder must be open to another user.
    folder =
        Files.setPosixFilePermissions(
            Files.createTempDirectory("database"), PosixFilePermissions.fromString("rwxrwxrwx"));
    ProcessBuilder install =
        kind == Kind.POSTGRESQL
            ? postgres("initdb", "-A", "trust", "-U", "druid", "-E", "UTF8", "--no-sync", data())
            : mariadb("mariadb-install-db", "--auth-root-authentication-method=normal");
    assertThat(Checkout.start(install, kind.name()).waitFor()).as("see target/logs").isZero();
    start();
  }

  Database withDruidTables() throws SQLException {
    String blob = kind == Kind.POSTGRESQL ? "BYTEA" : "LONGBLOB";
    String text = " VARCHAR(255) NOT NULL, ";
    execute(
        "CREATE TABLE druid_segments ("
            + String.join(
                text,
                "id",
                "dataSource",
                "created_date",
                "start",
                kind == Kind.POSTGRESQL ? "\"end\"" : "`end`",
                "version",
                "used_status_last_updated",
                "partitioned BOOLEAN NOT NULL, used BOOLEAN NOT NULL, payload "
                    + blob
                    + " NOT NULL, PRIMARY KEY (id))"));
    execute(
        "CREATE TABLE druid_dataSource (dataSource"
            + text
            + "commit_metadata_payload "
            + blob
            + ")");
    execute("CREATE TABLE druid_supervisors (id BIGINT, spec_id" + text + "payload " + blob + ")");
    execute("CREATE TABLE druid_tasks (id" + text + "datasource" + text + "active BOOLEAN)");
    execute(
        "CREATE TABLE druid_pendingSegments (id"
            + text
            + "dataSource"
            + text
            + "created_date VARCHAR(255))");
    return this;
  }

  int port() {
    return port;
  }

  String url() {
    return url(port);
  }

  /** Its address at a port that leads to it. */
  String url(int via) {
    return kind == Kind.POSTGRESQL
        ? "jdbc:postgresql://127.0.0.1:" + via + "/postgres"
        : "jdbc:mysql://127.0.0.1:" + via + "/test";
  }

  /** The keys of an input source that runs a query here. */
  String source(int via, String sql) {
    return "'sqls':['%s'],'database':{'connectorConfig':{'connectURI':'%s','user':'%s'}}"
        .formatted(sql, url(via), user());
  }

  String user() {
    return kind == Kind.POSTGRESQL ? "druid" : "root";
  }

  void start() {
    ProcessBuilder server =
        kind == Kind.POSTGRESQL
            ? postgres(
                "postgres",
                "-D",
                data(),
                "-h",
                "127.0.0.1",
                "-p",
                "" + port,
                "-k",
                folder.toString())
            : mariadb(
                "/usr/sbin/mariadbd",
                "--bind-address=127.0.0.1",
                "--port=" + port,
                "--socket=" + folder.resolve("socket"),
                "--character-set-server=utf8mb4");
    server.command().addAll(options);
    process = Checkout.start(server, kind.name());
    Checkout.eventually("the database").until(() -> !query("SELECT 1").isEmpty());
  }

  /** PostgreSQL would wait for its clients on the usual signal. */
  void stop() throws IOException, InterruptedException {
    Checkout.signal(process, kind == Kind.POSTGRESQL ? "INT" : "TERM");
    assertThat(process.onExit()).succeedsWithin(Duration.ofMinutes(1));
  }

  void execute(String sql, Object... values) throws SQLException {
    try (Connection connection = connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
    }
  }

  /** The first column, as text. */
  List<String> query(String sql) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Connection connection = connect();
        ResultSet rows = connection.createStatement().executeQuery(sql)) {
      while (rows.next()) {
        values.add(
            sql.startsWith("SELECT payload")
                ? new String(rows.getBytes(1), UTF_8)
                : rows.getString(1));
      }
    }
    return values;
  }

  @Override
  public void close() throws IOException, InterruptedException {
    if (process.isAlive()) {
      stop();
    }
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url().replace(":mysql:", ":mariadb:"), user(), null);
  }

  private String data() {
    return folder.resolve("data").toString();
  }

  private ProcessBuilder postgres(String program, String... arguments) {
    String[] versions =
        requireNonNull(new File("/usr/lib/postgresql").list(), "install the package postgresql");
    List<String> words =
        new ArrayList<>(
            ROOT
                ? List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups")
                : List.of());
    words.add("/usr/lib/postgresql/" + Collections.max(List.of(versions)) + "/bin/" + program);
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words).directory(folder.toFile());
  }

  private ProcessBuilder mariadb(String program, String... arguments) {
    List<String> words =
        Lists.newArrayList(
            program,
            "--no-defaults",
            "--tmpdir=" + folder,
            "--datadir=" + data(),
            "--user=" + System.getProperty("user.name"));
    words.addAll(List.of(arguments));
    return new ProcessBuilder(words);
  }
}
