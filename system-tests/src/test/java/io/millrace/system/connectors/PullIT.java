package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.parser.ParserService;
import io.millrace.rollup.RollupService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import io.millrace.writer.WriterService;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Incremental pulls from real databases. {@code make test-servers} runs it. */
class PullIT {
  private static final String TABLE =
      "CREATE TABLE gauges (id BIGINT, ts BIGINT, site VARCHAR(20), litres INT, added TIMESTAMP(6) NULL)";
  private static final int BATCH = 50;

  @TempDir private Path folder;

  /**
   * Three writers commit out of order. Under PostgreSQL the watermark is a time that a whole batch
   * shares, and under MariaDB the id.
   */
  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void underConcurrentInsertsAndRestartsEachRowIsStoredOnce(Database.Kind kind) throws Exception {
    String watermark =
        kind == Database.Kind.POSTGRESQL
            ? "'column':'added','lookBack':'PT10S'"
            : "'column':'id','lookBack':3000";
    try (Database database = new Database(kind);
        Tap tap = new Tap(database.port());
        InProcessFleet fleet = new InProcessFleet(folder);
        Replica connector = fleet.startWithConnectorApart(Map.of())) {
      database.execute(TABLE);
      AtomicLong ids = new AtomicLong();
      AtomicBoolean stop = new AtomicBoolean();
      ExecutorService threads = Executors.newCachedThreadPool();
      List<Future<Void>> writers =
          Stream.of(60, 300, 1_700)
              .map(pause -> threads.submit(() -> keepInserting(database, ids, pause, stop)))
              .toList();
      fleet.submitStream(spec("sql", database, tap.port(), watermark, ",'pullPeriod':'PT1S'"));
      for (Mishap mishap :
          List.of(Mishap.DROPPED_CONNECTION, Mishap.KILL, Mishap.DROPPED_CONNECTION)) {
        long before = ids.get();
        fleet.awaitLedger("weir", ledger -> ledger.stored() > before);
        tap.allow(5_000);
        tap.awaitStall();
        mishap.strike(connector, tap);
      }
      fleet.restart(new ParserService(), new RollupService(), new WriterService());
      stop.set(true);
      for (Future<Void> writer : writers) {
        writer.get();
      }
      threads.shutdown();

      Ledger ledger = fleet.awaitLedger("weir", all -> all.stored() >= ids.get());
      fleet.published("weir").assertHolds(LongStream.range(0, ids.get()));
      assertThat(ledger.read()).isEqualTo(ids.get());
      if (kind == Database.Kind.MARIADB) {
        assertOldPullsAreForgotten(fleet, ids.get());
      }
    }
  }

  @Test
  void aJobTopsUpWhatItsLastRunLeft() throws Exception {
    try (Database database = new Database(Database.Kind.POSTGRESQL);
        InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      database.execute(TABLE);
      String spec = spec("index_parallel", database, database.port(), "'column':'added'", "");
      LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC);
      assertThat(fleet.run(spec).job().failure()).as("of an empty table").isNull();
      try (Connection connection = database.connect()) {
        insert(connection, 0, now.minusDays(30));
        insert(connection, 50, now.minusMinutes(10));
        insert(connection, 100, null);
        assertThat(fleet.run(spec).counts().get(Counter.STORED)).isEqualTo(150);
        long commit = fleet.catalog("weir").number();
        assertThat(fleet.run(spec).counts().get(Counter.SPLITS_PLANNED)).isZero();
        assertThat(fleet.catalog("weir").number()).isEqualTo(commit);

        insert(connection, 150, now.plusYears(50));
        assertThat(fleet.run(spec).counts().get(Counter.STORED)).isEqualTo(50);

        insert(connection, 200, now.minusMinutes(10));
        insert(connection, 250, now.minusMinutes(50));
        insert(connection, 300, null);
        insert(connection, 350, now);
      }
      database.execute("UPDATE gauges SET ts = ts WHERE id = 60");
      List<PipelineId> rivals = List.of(fleet.submitJob(spec), fleet.submitJob(spec));
      rivals.forEach(fleet::finish);

      assertThat(fleet.run(spec).counts().get(Counter.READ)).isZero();
      fleet.published("weir").assertHolds(LongStream.range(0, 400));
      assertThat(fleet.run(spec.replace("added", "id")).job().failure())
          .contains("earlier pulls went by added and the keys [id]");
      String reworded = spec.replace("FROM gauges", "FROM gauges g");
      String fingerprint = fleet.catalog("weir").watermark().query();
      assertThat(fleet.run(reworded).job().failure()).contains("another query", fingerprint);
      PipelineState continued =
          fleet.run(
              reworded.replace(
                  "\"keyColumns", "\"continues\":\"" + fingerprint + "\",\"keyColumns"));
      assertThat(continued.job().failure()).isNull();
      assertThat(continued.counts().get(Counter.READ)).isZero();

      fleet.edit("weir", new CatalogUpdate.ForgetWatermark());
      assertThat(fleet.run(spec).counts().get(Counter.STORED)).isEqualTo(400);
      fleet.published("weir").assertHolds(LongStream.range(0, 400));
    }
  }

  private static void assertOldPullsAreForgotten(InProcessFleet fleet, long rows) {
    StoredSpec first =
        fleet.fleet().specs().refresh().stream()
            .filter(each -> each.id().isPull())
            .min(Comparator.comparingLong(StoredSpec::time))
            .orElseThrow();
    Checkout.eventually("the oldest pull to go")
        .until(() -> !fleet.fleet().specs().refresh().contains(first));
    assertThat(fleet.client().ledger("weir").orElseThrow())
        .extracting(Ledger::read, Ledger::stored, Ledger::lost)
        .containsExactly(rows, rows, 0L);
  }

  private static Void keepInserting(
      Database database, AtomicLong ids, int pauseMillis, AtomicBoolean stop)
      throws SQLException, InterruptedException {
    try (Connection connection = database.connect()) {
      connection.setAutoCommit(false);
      while (!stop.get()) {
        insert(connection, ids.getAndAdd(BATCH), LocalDateTime.now(ZoneOffset.UTC).withNano(0));
        Thread.sleep(pauseMillis);
        connection.commit();
      }
    }
    return null;
  }

  private static void insert(Connection connection, long first, LocalDateTime added)
      throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO gauges VALUES (?, ?, ?, ?, ?)")) {
      for (long id = first; id < first + BATCH; id++) {
        Object[] values = {id, Gauges.time(id), Gauges.site(id), Gauges.litres(id), added};
        for (int i = 0; i < values.length; i++) {
          insert.setObject(i + 1, values[i]);
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static String spec(
      String type, Database database, int port, String watermark, String more) {
    return Gauges.spec(
        type,
        "weir",
        false,
        "'inputSource':{'type':'sql',%s,'splitColumn':'id','incremental':{%s,'keyColumns':['id']}}%s"
            .formatted(database.source(port, "SELECT * FROM gauges"), watermark, more),
        "");
  }
}
