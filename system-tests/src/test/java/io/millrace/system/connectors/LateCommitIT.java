package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Watermark;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rows that commit behind a pull's look-back, or are undone. {@code make test-servers} runs it. */
class LateCommitIT extends FleetFixture {
  private static final String TABLE =
      "CREATE TABLE gauges (id BIGINT, ts BIGINT, site VARCHAR(20), litres INT)";

  @BeforeEach
  void start() {
    fleet.startAll();
  }

  @Test
  void onPostgreSqlNoLateCommitIsMissedAndAnUndonePullIsPulledAgain() throws Exception {
    try (Database database =
            new Database(Database.Kind.POSTGRESQL, "--max_prepared_transactions=1");
        Connection writing = database.connect();
        Connection begun = database.connect()) {
      database.execute(TABLE);
      database.execute("CREATE USER stranger");
      database.execute("GRANT SELECT ON gauges TO stranger");
      String spec =
          spec("index_parallel", database, "").replace('"' + database.user() + '"', "\"stranger\"");
      writing.setAutoCommit(false);
      begun.setAutoCommit(false);

      execute(writing, insert(0, 10));
      database.execute(insert(20, 100));
      assertThat(pull(spec).stored()).isEqualTo(80);

      // It has no transaction id yet.
      execute(begun, "SELECT 1");
      writing.commit();
      database.execute(insert(10, 20));
      database.execute(insert(110, 200));
      assertThat(pull(spec).stored()).isEqualTo(110);
      assertThat(watermark().low()).as("though a transaction was open each time").isEqualTo("94");

      execute(begun, insert(100, 105));
      execute(begun, "PREPARE TRANSACTION 'late'");
      assertThat(pull(spec).stored()).isZero();
      database.execute("COMMIT PREPARED 'late'");
      database.execute(insert(105, 110));
      assertThat(pull(spec)).extracting(Ledger::stored, Ledger::missed).containsExactly(10L, 0L);
      assertThat(watermark())
          .extracting(Watermark::low, Watermark::hold)
          .containsExactly("194", null);
      fleet.published("weir").assertHolds(LongStream.range(0, 200));

      assertThat(fleet.edit("weir", new CatalogUpdate.Rollback(1L)).job().failure())
          .contains("later pull");
      for (int i = 0; i < 3; i++) {
        assertThat(fleet.edit("weir", new CatalogUpdate.Rollback(null)).job().failure()).isNull();
      }
      fleet.published("weir").assertHolds(LongStream.range(20, 100));
      assertThat(pull(spec).stored()).isEqualTo(120);
      fleet.published("weir").assertHolds(LongStream.range(0, 200));
    }
  }

  @Test
  void elsewhereRowsBehindTheLookBackAreCountedAndNamedThoughOldOnesArePurged() throws Exception {
    try (Database database = new Database(Database.Kind.MARIADB)) {
      database.execute(TABLE);
      String spec = spec("index_parallel", database, "");
      database.execute(insert(0, 100));
      assertThat(pull(spec).missed()).isZero();
      database.execute(insert(103, 200));
      assertThat(pull(spec).missed()).isZero();

      database.execute(insert(100, 103));
      database.execute("DELETE FROM gauges WHERE id < 50");

      assertThat(pull(spec)).extracting(Ledger::stored, Ledger::missed).containsExactly(0L, 3L);
      fleet.submitStream(spec("sql", database, ",'pullPeriod':'PT1H'"));
      fleet.awaitProblem("behind the look-back, where no pull reads: 3.");
      assertThat(fleet.client().ledger("weir").orElseThrow().missed()).isEqualTo(3);
    }
  }

  private Ledger pull(String spec) {
    PipelineState job = fleet.run(spec);
    assertThat(job.job().failure()).isNull();
    return Ledger.of(List.of(job));
  }

  private Watermark watermark() throws IOException {
    return fleet.catalog("weir").watermark();
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static String insert(long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(
            id ->
                "(%d, %d, '%s', %d)"
                    .formatted(id, Gauges.time(id), Gauges.site(id), Gauges.litres(id)))
        .collect(Collectors.joining(", ", "INSERT INTO gauges VALUES ", ""));
  }

  private static String spec(String type, Database database, String more) {
    return Gauges.spec(
        type,
        "weir",
        false,
        "'inputSource':{'type':'sql',%s,'incremental':{'column':'id','keyColumns':['id'],'lookBack':5}}%s"
            .formatted(database.source(database.port(), "SELECT * FROM gauges"), more),
        "");
  }
}
