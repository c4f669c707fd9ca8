package io.millrace.system.connectors;

import static io.millrace.system.fixtures.AddaxJobs.PRINT;
import static io.millrace.system.fixtures.AddaxJobs.connection;
import static io.millrace.system.fixtures.AddaxJobs.job;
import static io.millrace.system.fixtures.AddaxJobs.plugin;
import static io.millrace.system.fixtures.AddaxJobs.run;
import static io.millrace.system.fixtures.KuduServer.column;
import static io.millrace.system.fixtures.KuduServer.decimal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.millrace.chunk.UnreachableException;
import io.millrace.event.Row;
import io.millrace.ingest.Ingested;
import io.millrace.kudu.KuduSink;
import io.millrace.kudu.TableAddress;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.source.ConnectorContext;
import io.millrace.system.fixtures.AddaxJobs;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.KuduServer;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kudu.Type;
import org.apache.kudu.client.KuduClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Addax jobs on real Kudu and PostgreSQL. {@code make test-servers} runs it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Isolated("an emulated Kudu misses its own deadlines on a busy machine")
class KuduIT {
  private static final List<String> USERS =
      List.of(
          "1\twgzhao\t18\t18888.88\t123.282424\t23.123456\t1.12345678912345678912\t2021-01-10 14:40:41.0",
          "2\tanglina\t16\t23456.12\t33.192123\t56.654321\t1.12345678912345678912\t2021-01-10 03:40:41.123456",
          "3\tNULL\tNULL\tNULL\tNULL\tNULL\tNULL\tNULL");

  private KuduServer kudu;
  private Path folder;

  @BeforeAll
  void start(@TempDir Path shared) throws Exception {
    folder = shared;
    kudu = new KuduServer();
    kudu.create(
        "users",
        column("user_id", Type.INT32),
        column("user_name", Type.STRING),
        column("age", Type.INT8),
        column("salary", Type.DOUBLE),
        decimal("longitude", 18, 6),
        decimal("latitude", 18, 6),
        decimal("p", 21, 20),
        column("mtime", Type.UNIXTIME_MICROS));
    assertThat(load("users", USERS, "upsert").status()).isZero();
  }

  @AfterAll
  void stop() throws IOException {
    kudu.close();
  }

  @Test
  void theUsersJobPrintsEachRowOnceWithEveryDigit() throws IOException {
    String split = "'splitPk':'user_id','lowerBound':1,'upperBound':100";
    Ran ran = run(folder, job("'speed':{'channel':3}", reader("users", split), PRINT));

    assertThat(ran.out()).as(ran.err()).containsExactlyInAnyOrderElementsOf(USERS);
    assertThat(load("users", USERS.subList(0, 1), "insert").err()).contains("already present");
  }

  @Test
  void everyTypeKeepsItsValueInPostgresqlAndBackAndInSegments() throws Exception {
    kudu.create(
        "kinds",
        column("id", Type.INT64),
        column("f", Type.FLOAT),
        column("b", Type.BINARY),
        column("d", Type.DATE),
        column("t", Type.UNIXTIME_MICROS),
        column("flag", Type.BOOL),
        decimal("p", 21, 20));
    load(
        "kinds",
        List.of(
            "9007199254740993\t0.1\ttest\t1969-12-31\t1969-03-30 02:30:00.000001\ttrue\t1.12345678912345678912"),
        "upsert");
    String row =
        "9007199254740993\t0.1\t0x74657374\t1969-12-31\t1969-03-30 02:30:00.000001\ttrue\t1.12345678912345678912";
    try (Database database = new Database(Database.Kind.POSTGRESQL)) {
      String table = connection(database, "'table':['kinds']") + ",'column':['*']";
      String writer =
          plugin(
              "postgresqlwriter",
              table
                  + ",'writeMode':'update (id)','postSql':['CREATE VIEW done AS SELECT 1'],"
                  + "'preSql':['CREATE TABLE @table (id INT8 PRIMARY KEY, f REAL, b BYTEA, d DATE, t TIMESTAMP, flag BOOL, p NUMERIC)']");
      Ran copy = run(folder, job("", reader("kinds", "'column':['*']"), writer));

      assertThat(copy.status()).as(copy.err()).isZero();
      assertThat(database.query("SELECT * FROM done")).hasSize(1);
      assertThat(run(folder, job("", plugin("postgresqlreader", table), PRINT)).out())
          .containsExactly(row);
    }
    String spec =
        Ingested.json(
            ("{'dataSchema':{'dataSource':'kinds','timestampSpec':{'column':'d'},'dimensionsSpec':{'dimensions':"
                    + "[{'type':'long','name':'id'},'t','p','b','flag',{'type':'float','name':'f'}]}},'ioConfig':{'inputSource':{'type':'kudu',%s}}}")
                .formatted(kudu.table("kinds")));
    assertThat(run(folder, spec).status()).isZero();
    assertThat(Ran.millrace(folder, "dump", "kinds").out())
        .singleElement()
        .asString()
        .contains(
            "9007199254740993",
            "1969-03-30T02:30:00.000001Z",
            "1.12345678912345678912",
            "dGVzdA==",
            "\"__time\":\"1969-12-31T00:00:00.000Z\"",
            "\"flag\":\"true\"",
            "\"f\":0.1");
  }

  @Test
  void aJobStoresATableInADatasourceUnderItsColumnsNames() throws IOException {
    assertThat(
            run(
                    folder,
                    job(
                        "",
                        reader("users", "'where':['user_id = 2']"),
                        plugin(
                            "millracewriter",
                            "'dataSchema':{'dataSource':'users','timestampSpec':{'column':'mtime'},'dimensionsSpec':{'useSchemaDiscovery':true}}")))
                .status())
        .isZero();
    assertThat(Ran.millrace(folder, "dump", "users").out())
        .singleElement()
        .asString()
        .contains(
            "\"user_id\":2",
            "\"user_name\":\"anglina\"",
            "\"age\":16",
            "\"salary\":23456.12",
            "33.192123");
  }

  @Test
  void aWhereAndItsBoundsKeepTheRowsThatFilteringInMemoryDoes() throws Exception {
    kudu.create(
        "lots", column("id", Type.INT32), column("n", Type.INT8), column("word", Type.STRING));
    List<Filters.Lot> lots = Filters.lots(new Random(1));
    load("lots", Lists.transform(lots, Filters.Lot::line), "upsert");
    Random random = new Random(2);
    for (int round = 0; round < 60; round++) {
      Filters.Filter filter = Filters.filter(random, 2);
      int lower = random.nextInt(-5, 20);
      int upper = lower + random.nextInt(90);
      String parameters =
          "'column':['id'],'where':['%s'],'splitPk':'id','lowerBound':%d,'upperBound':%d"
              .formatted(filter.sql(), lower, upper);

      assertThat(
              AddaxJobs.scan(
                  folder,
                  job(
                      "'speed':{'channel':%d}".formatted(1 + round % 4),
                      reader("lots", parameters),
                      PRINT),
                  () -> null))
          .as(parameters)
          .containsExactlyInAnyOrderElementsOf(
              lots.stream()
                  .filter(filter.keeps().and(lot -> lot.id() >= lower && lot.id() <= upper))
                  .map(lot -> (long) lot.id())
                  .toList());
    }
  }

  @Test
  void aScanSeesOneMomentThroughTheLossOfItsServer() throws Exception {
    kudu.create("wide", column("id", Type.INT32), column("word", Type.STRING));
    load(
        "wide",
        IntStream.range(0, 3_000).mapToObj(id -> id + "\t" + "x".repeat(3_000)).toList(),
        "upsert");

    List<Long> ids =
        AddaxJobs.scan(
            folder,
            job("", reader("wide", "'readTimeout':60"), PRINT),
            () -> {
              load(
                  "wide",
                  IntStream.range(3_000, 3_020).mapToObj(id -> id + "\tlate").toList(),
                  "upsert");
              kudu.cluster.killAllTabletServers();
              kudu.cluster.startAllTabletServers();
              return null;
            });

    assertThat(ids)
        .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 3_000).boxed().toList());
  }

  @Test
  void aSinkRejectsNoRowBecauseItsMasterIsAwayOrItsTableIsGone() throws Exception {
    kudu.create("brief", column("id", Type.INT32));
    String master = kudu.cluster.getMasterAddressesAsString();
    List<Row> rows = List.of(new Row.Put(List.of("id"), new Object[] {1L}));
    Sink table =
        new KuduSink(new TableAddress(List.of(master), "brief", Duration.ofSeconds(5)), true);
    try (RowSink sink = table.open(ConnectorContext.LOCAL.plugins());
        KuduClient admin = new KuduClient.KuduClientBuilder(master).build()) {
      sink.check();

      kudu.cluster.killAllMasterServers();
      try {
        assertThatThrownBy(() -> sink.write(rows)).isInstanceOf(UnreachableException.class);
      } finally {
        kudu.cluster.startAllMasterServers();
      }
      assertThat(Checkout.eventually("the master").until(() -> sink.write(rows), refused -> true))
          .isEmpty();

      admin.deleteTable("brief");
      Checkout.eventually("the table to be missed")
          .untilAsserted(
              () ->
                  assertThatThrownBy(() -> sink.write(rows)).hasMessage("Kudu has no table brief"));
    }
  }

  @Test
  void aWrongTableColumnOrMasterIsOneLine() throws IOException {
    String nobody = "127.0.0.1:" + Checkout.freePort();
    for (Map.Entry<String, String> wrong :
        Map.of(
                reader("absent", "'where':[]"), "no table absent",
                reader("users", "'column':['user_nam']"), "did you mean \"user_name\"",
                reader("users", "'where':['age like 1']"), "is not supported",
                plugin(
                        "kudureader",
                        "'masterAddress':'%s','table':'users','readTimeout':2".formatted(nobody)),
                    nobody)
            .entrySet()) {
      Ran ran = run(folder, job("", wrong.getKey(), PRINT));
      assertThat(ran.err()).contains(wrong.getValue()).hasLineCount(1);
      assertThat(ran.status()).isEqualTo(2);
    }
  }

  private Ran load(String table, List<String> lines, String mode) throws IOException {
    return AddaxJobs.load(folder, kudu.table(table), lines, mode);
  }

  private String reader(String table, String parameters) {
    return plugin("kudureader", kudu.table(table) + "," + parameters);
  }
}
