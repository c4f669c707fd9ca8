package io.millrace.system.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.millrace.chunk.UnreachableException;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.Row;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.ingest.Ingested;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.plugin.Plugins;
import io.millrace.system.fixtures.AddaxJobs;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writing to real databases. {@code make test-servers} runs it. */
class SqlSinkIT {
  @TempDir private Path folder;

  @Test
  void anAddaxJobReadsMySqlsBooleanAsANumber() throws Exception {
    try (Database database = new Database(Database.Kind.MARIADB)) {
      database.execute("CREATE TABLE flags (flag TINYINT(1))");
      database.execute("INSERT INTO flags VALUES (0), (1), (2)");
      String reader =
          AddaxJobs.plugin(
              "mysqlreader",
              AddaxJobs.connection(database, "'table':['flags']") + ",'column':['*']");

      assertThat(AddaxJobs.run(folder, AddaxJobs.job("", reader, AddaxJobs.PRINT)).out())
          .containsExactly("0", "1", "2");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void aStreamUpsertsInOrderWaitsOutAnOutageAndKeepsWhatIsRefused(Database.Kind kind)
      throws Exception {
    try (Database database = new Database(kind);
        InProcessFleet fleet = new InProcessFleet(folder)) {
      boolean postgres = kind == Database.Kind.POSTGRESQL;
      database.execute(
          "CREATE TABLE gauges (id BIGINT PRIMARY KEY, ts %s, site VARCHAR(10), litres INT CHECK (litres >= 0), tags %s, dry BOOLEAN)"
              .formatted(postgres ? "TIMESTAMPTZ" : "DATETIME(3)", postgres ? "TEXT[]" : "JSON"));
      fleet.startAll();
      String topic = fleet.newTopic(1);
      String sink =
          "'type':'sql','table':'gauges','keyColumns':['id'],"
              + database.source(database.port(), "").replace("'sqls':[''],", "");
      fleet.submitStream(
          Gauges.sinkSpec(
              "kafka", "weir", "'topic':'%s','useEarliestOffset':true".formatted(topic), sink));
      List<String> first = Lists.newArrayList(Gauges.events(0, 300));
      first.addAll(
          150,
          Stream.of(
                  "{'id':1,'site':'a`); --','tags':['é','b\\\"\\\\'],'dry':true,'ts':'2025-03-30T02:30:00.123+01:00'}",
                  "{'id':1000,'litres':-1}",
                  "{'id':1001,'site':'far too long a name'}",
                  "{'id':1002,'litres':'many'}",
                  "{'id':1003,'colour':'blue'}")
              .map(Ingested::json)
              .toList());

      Gauges.produce(InProcessFleet.servers(), topic, first);
      assertThat(fleet.awaitPublished("weir", 305))
          .extracting(Ledger::stored, Ledger::rejected)
          .containsExactly(301L, 4L);
      database.stop();
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(300, 400));
      fleet.awaitProblem("sink of weir");
      database.start();

      assertThat(fleet.awaitPublished("weir", 405))
          .extracting(Ledger::stored, Ledger::lost)
          .containsExactly(401L, 0L);
      assertThat(database.query("SELECT CONCAT(COUNT(*), ' ', SUM(litres)) FROM gauges"))
          .containsExactly(
              "400 " + (LongStream.range(0, 400).map(Gauges::litres).sum() - Gauges.litres(1)));
      assertThat(
              database.query(
                  "SELECT CONCAT_WS(' ', site, litres, %s, dry, tags) FROM gauges WHERE id = 1"
                      .formatted(postgres ? "ts AT TIME ZONE 'UTC'" : "ts")))
          .containsExactly(
              "a'); -- 2025-03-30 01:30:00.123 "
                  + (postgres ? "t {é,\"b\\\"\\\\\"}" : "1 [\"é\",\"b\\\"\\\\\"]"));
    }
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void textForANumericColumnIsReadByTheRuleForNumbers(Database.Kind kind) throws Exception {
    try (Database database = new Database(kind);
        RowSink sink = sink(database, database.url())) {
      database.execute("CREATE TABLE gauges (id BIGINT PRIMARY KEY, litres DECIMAL(8, 2))");

      assertThat(sink.write(List.of(row("litres", "($1,249.50)")))).isEmpty();
      assertThat(sink.write(List.of(row("litres", "0,125")))).hasSize(1);
      assertThat(sink.write(List.of(row("litres", "30d")))).hasSize(1);
      assertThat(database.query("SELECT litres FROM gauges")).containsExactly("-1249.50");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void anUpsertLeavesAComputedColumnAloneAndFillsOneThatIsAddedLater(Database.Kind kind)
      throws Exception {
    try (Database database = new Database(kind);
        RowSink sink = sink(database, database.url())) {
      database.execute(
          "CREATE TABLE gauges (id BIGINT PRIMARY KEY, litres INT, twice INT GENERATED ALWAYS AS (2 * litres) STORED)");

      assertThat(sink.write(List.of(row("litres", 3L), row("litres", 4L)))).isEmpty();
      assertThat(database.query("SELECT twice FROM gauges")).containsExactly("8");
      for (int attempt = 0; attempt < 10; attempt++) {
        assertThat(sink.write(List.of(row("depth", 5L)))).containsOnlyKeys(0);
      }
      database.execute("ALTER TABLE gauges ADD depth INT");
      assertThat(sink.write(List.of(row("depth", 5L), row("colour", 6L)))).containsOnlyKeys(1);
      assertThat(database.query("SELECT depth FROM gauges")).containsExactly("5");
    }
  }

  @Test
  void aLockThatTimesOutIsWaitedForButAMissingDatabaseIsNot() throws Exception {
    try (Database database = new Database(Database.Kind.MARIADB);
        RowSink sink =
            sink(database, database.url() + "?sessionVariables=innodb_lock_wait_timeout=1");
        RowSink nowhere = sink(database, database.url().replace("/test", "/"));
        Connection other = database.connect()) {
      database.execute("CREATE TABLE gauges (id BIGINT PRIMARY KEY, litres INT)");
      other.setAutoCommit(false);
      other.createStatement().execute("INSERT INTO gauges VALUES (1, 0)");

      assertThatThrownBy(() -> sink.write(List.of(row("litres", 3L))))
          .isInstanceOf(UnreachableException.class);
      other.commit();
      assertThat(sink.write(List.of(row("litres", 3L)))).isEmpty();
      assertThatThrownBy(nowhere::check)
          .isNotInstanceOf(UnreachableException.class)
          .hasMessage("No database selected");
    }
  }

  private RowSink sink(Database database, String url) {
    String sink =
        "'type':'sql','table':'gauges','keyColumns':['id'],'database':{'connectorConfig':{'connectURI':'%s','user':'%s'}}"
            .formatted(url, database.user());
    return ((Sink)
            CompiledSpec.read(Gauges.sinkSpec("kafka", "weir", "'topic':'weir'", sink), folder)
                .pipeline()
                .destination())
        .open(Plugins.BUILT_IN);
  }

  private static Row row(String field, Object value) {
    return new Row.Put(List.of("id", field), new Object[] {1L, value});
  }
}
