package io.millrace.system.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.druid.time.Times;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Publishing to Druid's tables in real databases. {@code make test-servers} runs it. */
class MirrorIT {
  private static final Duration OUTAGE = Duration.ofMinutes(1);

  @TempDir private Path folder;

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void itCatchesUpAfterAnOutageAndStopsAtAForeignWrite(Database.Kind kind) throws Exception {
    try (Database database = new Database(kind).withDruidTables();
        InProcessFleet fleet = attached(database)) {
      String topic = fleet.newTopic(2);
      fleet.submitStream(
          Gauges.streamSpec("wehr süd;--", topic, InProcessFleet.servers(), true, ""));
      long sent = produce(fleet, topic, "wehr süd;--", 0);
      awaitMirrored(fleet, database, "wehr süd;--");

      database.stop();
      for (Instant end = Instant.now().plus(OUTAGE); Instant.now().isBefore(end); ) {
        sent = produce(fleet, topic, "wehr süd;--", sent);
      }
      fleet.awaitProblem("publishing to Druid of wehr süd;--");
      assertThat(
              fleet
                  .edit(
                      "wehr süd;--",
                      new CatalogUpdate.Drop(
                          new CatalogUpdate.Choice(Times.interval("2024/2025"), List.of(), false)))
                  .job()
                  .failure())
          .isNull();
      database.start();
      awaitMirrored(fleet, database, "wehr süd;--");
      assertThat(database.query("SELECT payload FROM druid_segments"))
          .anyMatch(payload -> payload.contains("\"loadSpec\":{\"type\":\"tombstone\"}"));

      insert(database, "wehr süd;--", "foreign", "{\"type\":\"local\",\"path\":\"/elsewhere\"}");
      fleet.awaitProblem("stopped publishing, since something else wrote the segment foreign");
      List<String> before = database.query("SELECT id FROM druid_segments");
      produce(fleet, topic, "wehr süd;--", produce(fleet, topic, "wehr süd;--", sent));
      assertThat(database.query("SELECT id FROM druid_segments"))
          .containsExactlyInAnyOrderElementsOf(before);
      database.execute("UPDATE druid_segments SET used = false WHERE id = 'foreign'");
      awaitMirrored(fleet, database, "wehr süd;--");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void aStoppedSupervisorIsAdoptedWithItsSegmentsAndOffsets(Database.Kind kind) throws Exception {
    try (Database database = new Database(kind).withDruidTables();
        InProcessFleet fleet = attached(database)) {
      String topic = fleet.newTopic(1);
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(1, 7));
      fleet.run(
          Gauges.batchSpec(
              "source",
              Files.write(folder.resolve("events.json"), Gauges.events(1, 4)),
              false,
              false,
              ""));
      insert(
          database,
          "weir",
          "theirs",
          fleet
              .fleet()
              .storage()
              .loadSpec(fleet.published("source").files().get(0).path())
              .toString());
      String spec = Gauges.streamSpec("weir", topic, InProcessFleet.servers(), false, "");
      database.execute(
          "INSERT INTO druid_supervisors VALUES (1, 'weir', ?)", (Object) spec.getBytes(UTF_8));
      database.execute(
          "INSERT INTO druid_dataSource VALUES ('weir', ?)",
          (Object)
              "{\"type\":\"kafka\",\"partitions\":{\"type\":\"end\",\"stream\":\"%s\",\"partitionSequenceNumberMap\":{\"0\":3}}}"
                  .formatted(topic)
                  .getBytes(UTF_8));
      database.execute("INSERT INTO druid_tasks VALUES ('publishing', 'weir', true)");

      assertThat(adopt(fleet)).contains("supervisor weir is running");
      database.execute(
          "INSERT INTO druid_supervisors VALUES (2, 'weir', ?)",
          (Object) spec.replaceFirst("\\{", "{\"suspended\":true,").getBytes(UTF_8));
      assertThat(adopt(fleet)).contains("task publishing has not ended");
      database.execute("UPDATE druid_tasks SET active = false");
      assertThat(adopt(fleet)).isNull();
      fleet.submitStream(spec);

      fleet.awaitPublished("weir", 3);
      fleet.published("weir").assertHolds(LongStream.range(1, 7));
      awaitMirrored(fleet, database, "weir");
      database.execute("UPDATE druid_segments SET used = false WHERE id = 'theirs'");
      Checkout.eventually("the row to be out of the reach of Druid's kill")
          .until(() -> !database.query("SELECT id FROM druid_segments").contains("theirs"));
    }
  }

  private InProcessFleet attached(Database database) {
    InProcessFleet fleet =
        new InProcessFleet(
            folder,
            Map.of(
                "druid.metadata-url",
                database.url(),
                "druid.user",
                database.user(),
                "upkeep.settle-after",
                "PT5S"));
    fleet.startAll();
    return fleet;
  }

  private static String adopt(InProcessFleet fleet) {
    return fleet
        .finish(fleet.client().start(MaintenanceTask.adopt("weir", System.currentTimeMillis())))
        .job()
        .failure();
  }

  private static long produce(InProcessFleet fleet, String topic, String datasource, long from) {
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(from, from + 100));
    return fleet.awaitPublished(datasource, from + 100).read();
  }

  private static void insert(Database database, String datasource, String id, String loadSpec)
      throws SQLException {
    String start = "2025-01-01T00:00:00.000Z";
    String end = "2025-01-01T01:00:00.000Z";
    String payload =
        "{\"dataSource\":\"%s\",\"interval\":\"%s/%s\",\"version\":\"%s\",\"loadSpec\":%s,\"size\":1}"
            .formatted(datasource, start, end, end, loadSpec);
    database.execute(
        "INSERT INTO druid_segments VALUES (?, ?, ?, ?, ?, ?, ?, true, true, ?)",
        id,
        datasource,
        end,
        start,
        end,
        end,
        end,
        payload.getBytes(UTF_8));
  }

  private static void awaitMirrored(InProcessFleet fleet, Database database, String datasource) {
    Checkout.eventually("Druid to have every segment")
        .untilAsserted(
            () ->
                assertThat(database.query("SELECT id FROM druid_segments WHERE used"))
                    .containsAll(
                        Lists.transform(
                            fleet.catalog(datasource).timeline().segments(),
                            segment -> segment.id(datasource))));
  }
}
