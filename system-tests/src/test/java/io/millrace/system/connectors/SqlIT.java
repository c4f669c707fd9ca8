package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Ingested;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Loading whole tables from real databases. {@code make test-servers} runs it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SqlIT {
  private static final int ROWS = 400_000;

  private final Map<Database.Kind, Database> databases = new EnumMap<>(Database.Kind.class);
  private InProcessFleet fleet;
  private Replica connector;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    fleet = new InProcessFleet(folder);
    connector =
        fleet.startWithConnectorApart(
            Map.of(
                "TZ",
                "Pacific/Chatham",
                "MILLRACE_PLUGINS_DIR",
                Path.of("target/plugins").toAbsolutePath().toString()));
    for (Database.Kind kind : Database.Kind.values()) {
      Database database = new Database(kind);
      databases.put(kind, database);
      database.execute(
          "CREATE TABLE gauges (id BIGINT PRIMARY KEY, ts BIGINT, site VARCHAR(20), litres INT, shelf INT)");
      database.execute(
          """
          INSERT INTO gauges SELECT seq, %d + seq * 10 - CASE WHEN MOD(seq, 7) = 0 THEN 3600000 * (1 + MOD(seq, 3)) ELSE 0 END,
          CONCAT('site', MOD(seq * 31, 997)), MOD(seq * 17, 1000), NULLIF(MOD(seq, 100), 5) FROM %s"""
              .formatted(
                  Gauges.START,
                  (kind == Database.Kind.POSTGRESQL
                          ? "generate_series(0::bigint, %d) seq"
                          : "seq_0_to_%d")
                      .formatted(ROWS - 1)));
    }
  }

  @AfterAll
  void stop() throws Exception {
    connector.close();
    fleet.close();
    for (Database database : databases.values()) {
      database.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL,KILL",
    "POSTGRESQL,DROPPED_CONNECTION",
    "MARIADB,KILL",
    "MARIADB,DROPPED_CONNECTION"
  })
  void rangesAndTheirNullsGoOnAfterAMishapWithNoRowRepeated(Database.Kind kind, Mishap mishap)
      throws IOException {
    String name = kind + "-" + mishap;
    try (Tap tap = new Tap(databases.get(kind).port())) {
      PipelineState job =
          mishap.during(
              fleet,
              connector,
              tap,
              7 << 20,
              spec(
                  name,
                  source(kind, tap.port(), "SELECT * FROM gauges", ",'splitColumn':'shelf'")));

      assertThat(job.job().failure()).isNull();
      fleet.published(name).assertHolds(LongStream.range(0, ROWS));
    }
  }

  @Test
  void rangesShareOneSnapshotAndAJobThatLosesItStartsOver() throws Exception {
    Database database = databases.get(Database.Kind.POSTGRESQL);
    database.execute("CREATE TABLE moving AS SELECT * FROM gauges");
    for (boolean loseIt : List.of(false, true)) {
      try (Tap tap = new Tap(database.port())) {
        tap.allow(4 << 20);
        PipelineId id =
            fleet.submitJob(
                spec(
                    "moving" + loseIt,
                    source(
                        Database.Kind.POSTGRESQL,
                        tap.port(),
                        "SELECT * FROM moving",
                        ",'splitColumn':'shelf','splitCount':6")));
        tap.awaitStall();
        database.execute("UPDATE moving SET shelf = MOD(shelf + 37, 100) WHERE MOD(id, 11) = 0");
        if (loseIt) {
          tap.cut();
        }
        tap.allow(Long.MAX_VALUE);

        assertThat(fleet.finish(id).id().attempt()).isEqualTo(loseIt ? 2 : 1);
        fleet.published("moving" + loseIt).assertHolds(LongStream.range(0, ROWS));
        assertThat(fleet.client().ledger("moving" + loseIt).orElseThrow().read()).isEqualTo(ROWS);
      }
    }
    Checkout.eventually("the snapshots to be let go")
        .until(
            () ->
                database
                    .query("SELECT pid FROM pg_stat_activity WHERE application_name = 'millrace'")
                    .isEmpty());
  }

  @Test
  void rowsThatComeBackInAnotherOrderAreNotResumed() throws IOException {
    try (Tap tap = new Tap(databases.get(Database.Kind.MARIADB).port())) {
      PipelineState job =
          Mishap.DROPPED_CONNECTION.during(
              fleet,
              connector,
              tap,
              5 << 20,
              spec(
                  "shuffled",
                  source(
                      Database.Kind.MARIADB,
                      tap.port(),
                      "SELECT * FROM gauges ORDER BY RAND()",
                      "")));

      assertThat(job.id().attempt()).isEqualTo(2);
      fleet.published("shuffled").assertHolds(LongStream.range(0, ROWS));
    }
  }

  @Test
  void postgresValuesAreKept() throws Exception {
    assertThat(
            values(
                Database.Kind.POSTGRESQL,
                """
        ts TIMESTAMP, at TIMESTAMP, zoned TIMESTAMPTZ, day DATE, exact NUMERIC(21,20), flag BOOLEAN, tags TEXT[], amounts NUMERIC[],
        key UUID, doc JSONB, clock TIME, never TIMESTAMP, bits BIT(3), raw BYTEA, grid INT[][]""",
                """
        '2024-03-31 02:30:00', '2024-03-31 02:30:00.123456', '2024-03-31 02:30:00+02', '1582-10-05', 1.12345678912345678912, true,
        '{é,NULL,"a,b"}', '{1.10,2}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, 2.5]}', '02:30:00', 'infinity', '101', 'ab', '{{1,2},{3,4}}'"""))
        .containsExactly(
            "1711852200000 [2024-03-31T02:30:00.123456Z, 2024-03-31T00:30:00.000Z, 1582-10-05T00:00:00.000Z, 1.12345678912345678912, true, "
                + "[null, a,b, é], [1.10, 2], a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11, {\"a\": [1, 2.5]}, 02:30:00, infinity, 101, YWI=, [[1,2], [3,4]], 1711852200123, 1, {a=[1, 2.5]}]");
  }

  @Test
  void mariaValuesAreKept() throws Exception {
    assertThat(
            values(
                Database.Kind.MARIADB,
                """
        ts DATETIME, at DATETIME(6), zoned TIMESTAMP, day DATE, exact DECIMAL(21,20), flag BOOLEAN, small TINYINT(1), big BIGINT UNSIGNED,
        id UUID, doc JSON, clock TIME, never DATETIME, bits BIT(3), since YEAR, odd DATE""",
                """
        '2024-03-31 02:30:00', '2024-03-31 02:30:00.123456', FROM_UNIXTIME(1711845000), '1582-10-05', 1.12345678912345678912, true, 7,
        18446744073709551615, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"a": [1, 2.5]}', '102:30:00', '0000-00-00', b'101', 1999, '2024-00-10'"""))
        .containsExactly(
            "1711852200000 [2024-03-31T02:30:00.123456Z, 2024-03-31T00:30:00.000Z, 1582-10-05T00:00:00.000Z, 1.12345678912345678912, true, "
                + "7, 18446744073709551615, a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11, {\"a\": [1, 2.5]}, 102:30:00, null, 5, 1999, 2024-00-10, 1711852200123, 1, {a=[1, 2.5]}]");
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void aJobThatCannotBeRightFailsBeforeItReads(Database.Kind kind) {
    Map<String, String> causes =
        Map.of(
            "SELECT ts, id, litres, site AS sile FROM gauges",
                "no column \"site\"; did you mean \"sile\"?",
            "SELECT ts, id, litres, site, site FROM gauges", "two columns named \"site\"",
            "SELECT * FROM absent", "absent");
    causes.forEach(
        (sql, cause) -> {
          PipelineState job =
              fleet.run(spec("wrong", source(kind, databases.get(kind).port(), sql, "")));

          assertThat(job.job().failure()).contains(cause).hasLineCount(1);
          assertThat(job.counts().get(Counter.SPLITS_PLANNED)).isZero();
        });
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void aQueryCannotWrite(Database.Kind kind) {
    assertThat(
            fleet
                .run(
                    spec(
                        "wrong",
                        source(
                            kind,
                            databases.get(kind).port(),
                            "DELETE FROM gauges RETURNING *",
                            "")))
                .job()
                .failure())
        .isNotNull();
    assertThat(
            Checkout.eventually("the count")
                .until(
                    () -> databases.get(kind).query("SELECT COUNT(*) FROM gauges"), rows -> true))
        .containsExactly("" + ROWS);
  }

  @Test
  void aPluginsDriverIsUsedButOverTheApiOnlyIfItsAddressIsAllowed() throws IOException {
    String rows =
        "SELECT x * 1 AS id, %d + x * 10 AS ts, CONCAT(`site`, MOD(x * 31, 997)) AS site, MOD(x * 17, 1000) AS litres FROM SYSTEM_RANGE(%%s)"
            .formatted(Gauges.START);
    String spec =
        spec(
            "plugin",
            "'sqls':['%s','%s'],'foldCase':true,'splitColumn':'id','database':{'connectorConfig':{'connectURI':'jdbc:h2:mem:'}}"
                .formatted(rows.formatted("1, 6"), rows.formatted("8, 13")));

    assertThatThrownBy(() -> fleet.submitOverApi(spec))
        .hasMessageContaining("millrace.allowed-hosts");
    assertThat(fleet.run(spec).job().failure()).isNull();
    fleet.published("plugin").assertHolds(LongStream.rangeClosed(1, 13).filter(id -> id != 7));
  }

  /**
   * The one row of a table, with each column as a string, and then three of them with other types.
   */
  private List<String> values(Database.Kind kind, String columns, String row)
      throws SQLException, IOException {
    Database database = databases.get(kind);
    database.execute("CREATE TABLE typed (" + columns + ")");
    database.execute("INSERT INTO typed VALUES (" + row + ")");
    String strings =
        Splitter.onPattern(",\\s")
            .splitToStream(columns)
            .skip(1)
            .map(column -> "'" + column.split(" ")[0] + "',")
            .collect(Collectors.joining());
    String spec =
        Ingested.spec(
                Ingested.JSON,
                "'dataSource':'typed%s','dimensionsSpec':{'dimensions':[%s{'type':'long','name':'at2'},{'type':'long','name':'flag2'},{'type':'json','name':'doc2'}]}"
                    .formatted(kind, strings))
            .replace(
                Ingested.json("'inline','data':''"),
                Ingested.json(
                    "'sql',"
                        + source(
                            kind,
                            database.port(),
                            "SELECT t.*, at AS at2, flag AS flag2, doc AS doc2 FROM typed t",
                            "")));

    assertThat(fleet.run(spec).job().failure()).isNull();
    return fleet.rows("typed" + kind);
  }

  private String source(Database.Kind kind, int port, String sql, String more) {
    return databases.get(kind).source(port, sql) + more;
  }

  private static String spec(String datasource, String source) {
    return Gauges.spec(
        "index_parallel", datasource, false, "'inputSource':{'type':'sql'," + source + "}", "");
  }
}
