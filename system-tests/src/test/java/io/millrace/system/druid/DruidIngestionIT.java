package io.millrace.system.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Rule;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.druid.time.Times;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.metadata.DruidMetadataSync;
import io.millrace.metadata.MetadataStore;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.writer.upkeep.DruidPublisher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Beside Druid's supervisors and tasks, and without its Overlord. {@code make test-servers} runs
 * it.
 */
class DruidIngestionIT {
  private static final Interval DAY = Times.interval("2025-01-01/2025-01-02");
  private static final String LATER = "2099-01-01T00:00:00.000Z";

  @TempDir private Path folder;
  private Database database;
  private MetadataStore store;
  private Catalog catalog;
  private int supervisorRows;

  @BeforeEach
  void start() {
    catalog = new Catalog("weir");
  }

  @AfterEach
  void stop() throws Exception {
    store.close();
    database.close();
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void noSegmentReachesDruidWhileDruidIsIngesting(Database.Kind kind) throws Exception {
    open(kind);
    Segment theirs = new Segment(DAY, Interval.iso(0), 0, Segment.CLOSED, file("theirs"));
    commit(new CatalogUpdate.Adopt(List.of(theirs), List.of(), 1));
    database.execute(
        "INSERT INTO druid_pendingSegments VALUES ('stale', 'weir', ?)", Interval.iso(0));
    supervise("unrelated", "other", "");
    Rule dropAll = Json.read("{\"type\":\"dropForever\"}".getBytes(UTF_8), Rule.class);

    assertHeld(new CatalogUpdate.Append(List.of(file("first append")), List.of()));
    assertHeld(new CatalogUpdate.Append(List.of(file("later append")), List.of()));
    for (boolean background : List.of(true, false)) {
      assertHeld(
          new CatalogUpdate.Rewrite(
              List.of(
                  new CatalogUpdate.Swap(
                      DAY, catalog.served(), List.of(file("merged " + background)))),
              background));
    }
    assertHeld(new CatalogUpdate.Replace(List.of(file("replacement")), List.of(), List.of()));
    assertHeld(new CatalogUpdate.Rollback(null));
    CatalogUpdate.Choice all = new CatalogUpdate.Choice(DAY, List.of(), false);
    assertHeld(new CatalogUpdate.Drop(all));
    assertHeld(new CatalogUpdate.Restore(all));
    assertHeld(new CatalogUpdate.SetRules(List.of(dropAll)));
  }

  @ParameterizedTest
  @EnumSource(Database.Kind.class)
  void withoutAnOverlordReplacedSegmentsGoOnceTheNewOnesAreLoaded(Database.Kind kind)
      throws Exception {
    open(kind);
    for (String table : List.of("supervisors", "tasks", "pendingSegments", "dataSource")) {
      database.execute("DROP TABLE druid_" + table);
    }
    commit(new CatalogUpdate.Append(List.of(file("old")), List.of()));
    sync(Set.of());
    String old = listed().get(0);
    commit(new CatalogUpdate.Replace(List.of(file("one"), file("two")), List.of(), List.of()));
    sync(Set.of());

    assertThat(sync(Set.of(old, listed().get(0))).replaced()).containsOnlyKeys(old);
    assertThat(rows()).contains(old);
    assertThat(sync(Set.copyOf(listed())).replaced()).isEmpty();
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(listed());
  }

  @Test
  void noFileIsDeletedWhileDruidUsesIt() throws Exception {
    open(Database.Kind.POSTGRESQL);
    AtomicReference<Instant> now = new AtomicReference<>(Instant.EPOCH);
    Duration hour = Duration.ofHours(1);
    String loaded = "/druid/coordinator/v1/datasources/weir/segments";
    try (CoordinatorStub druid = new CoordinatorStub();
        InProcessFleet fleet = attached(Map.of("druid.coordinator-url", druid.url()))) {
      druid.replies.putAll(
          Map.of("/druid/coordinator/v1/metadata/datasources", "[]", loaded, "[]"));
      fleet.startAll();
      String job =
          Gauges.batchSpec(
              "weir", Files.write(folder.resolve("events"), Gauges.events(1, 2)), false, false, "");
      fleet.run(job);
      Checkout.eventually("the first row").until(() -> !rows().isEmpty());
      Path old = fleet.deepStorage().resolve(fleet.published("weir").files().get(0).path());
      fleet.run(job);
      PipelineId kill =
          fleet
              .client()
              .start(
                  MaintenanceTask.update(
                      "kill",
                      "weir",
                      null,
                      new CatalogUpdate.Kill(Interval.ETERNITY),
                      System.currentTimeMillis()));
      fleet.awaitProblem("Druid still uses the replaced segment");
      assertThat(old).exists();

      DruidPublisher mirroring =
          new DruidPublisher(
              store,
              fleet.fleet().settings(),
              fleet.fleet().catalogs(),
              fleet.fleet().storage(),
              fleet.fleet().realtimeServers(),
              now::get);
      mirroring.sync("weir");
      now.set(now.get().plus(hour.multipliedBy(2)));
      assertThatThrownBy(() -> mirroring.retire("weir")).hasMessageContaining("no file is deleted");
      assertThat(mirroring.hasKeptUp("weir", hour)).isFalse();

      catalog = fleet.catalog("weir");
      druid.replies.put(loaded, new String(Json.write(listed()), UTF_8));
      assertThat(fleet.finish(kill).job().failure()).isNull();
      assertThat(old).doesNotExist();
      assertThat(rows()).isEqualTo(listed());
      fleet.fleet().catalogs().latest("weir", Catalog::number);
      mirroring.retire("weir");
      assertThat(mirroring.hasKeptUp("weir", hour)).isFalse();
      now.set(now.get().plus(hour.multipliedBy(2)));
      assertThat(mirroring.hasKeptUp("weir", hour)).isTrue();
    }
  }

  @Test
  void aSpecIsRefusedForWhatDruidHasYetToPublish() throws Exception {
    open(Database.Kind.POSTGRESQL);
    supervise("north", "streamed", "");
    supervise("south", "suspended", "\"suspended\":true,");
    supervise("east", "terminated", "");
    terminate("east", "terminated");
    database.execute("INSERT INTO druid_tasks VALUES ('index_1', 'loaded', true)");
    database.execute("INSERT INTO druid_pendingSegments VALUES ('p', 'reserved', ?)", LATER);
    try (InProcessFleet fleet = attached(Map.of())) {
      Map.of(
              "streamed",
              "supervisor north",
              "suspended",
              "supervisor south",
              "loaded",
              "task index_1",
              "reserved",
              "pending segment p")
          .forEach(
              (name, words) ->
                  assertThatThrownBy(() -> fleet.submitStream(spec(name)))
                      .hasMessageContainingAll(words, "millrace adopt"));
      fleet.submitStream(spec("terminated"));

      database.stop();
      assertThatThrownBy(() -> fleet.submitStream(spec("new")))
          .hasMessageContaining("refused until it is known whether Druid has new");
      assertThat(fleet.fleet().specs().refresh()).hasSize(1);
    }
  }

  /** Each trace of Druid's ingestion holds the edit up by itself. Without any, it gets through. */
  private void assertHeld(CatalogUpdate edit) throws Exception {
    List<String> before = rows();
    commit(edit);

    supervise("north", "weir", "");
    assertThat(sync(Set.of()).complaint()).contains("supervisor north is running");
    supervise("north", "weir", "\"suspended\":true,");
    database.execute("INSERT INTO druid_tasks VALUES ('index_1', 'weir', true)");
    assertThat(sync(Set.of()).complaint()).contains("task index_1 has not ended");
    database.execute("UPDATE druid_tasks SET active = false");
    database.execute("INSERT INTO druid_pendingSegments VALUES ('p', 'weir', ?)", LATER);
    assertThat(sync(Set.of()).complaint()).contains("pending segment p");
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(before);

    database.execute("DELETE FROM druid_pendingSegments WHERE id = 'p'");
    assertThat(sync(Set.of()).current()).isTrue();
    assertThat(rows()).containsAll(listed());
  }

  private void open(Database.Kind kind) throws Exception {
    database = new Database(kind).withDruidTables();
    store = new MetadataStore(database.url(), database.user(), () -> null, "druid");
  }

  private InProcessFleet attached(Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(more);
    settings.putAll(Map.of("druid.metadata-url", database.url(), "druid.user", database.user()));
    return new InProcessFleet(folder, settings);
  }

  private void commit(CatalogUpdate edit) {
    assertThat(catalog.commit(edit, null, 1_000)).isPresent();
  }

  private DruidMetadataSync.Outcome sync(Set<String> loaded) throws IOException {
    return new DruidMetadataSync(store, new LocalStorage(folder), Clock.systemUTC())
        .sync(DruidMetadataSync.View.of(catalog), loaded, Set.of());
  }

  private List<String> listed() {
    return Lists.transform(catalog.timeline().segments(), segment -> segment.id("weir"));
  }

  private List<String> rows() throws SQLException {
    return database.query("SELECT id FROM druid_segments");
  }

  private void supervise(String id, String datasource, String keys) throws SQLException {
    insertSupervisor(id, spec(datasource).replaceFirst("\\{", "{" + keys));
  }

  private void terminate(String id, String datasource) throws SQLException {
    insertSupervisor(
        id, "{\"type\":\"NoopSupervisorSpec\",\"dataSources\":[\"" + datasource + "\"]}");
  }

  private void insertSupervisor(String id, String spec) throws SQLException {
    supervisorRows++;
    database.execute(
        "INSERT INTO druid_supervisors VALUES (?, ?, ?)", supervisorRows, id, spec.getBytes(UTF_8));
  }

  private static String spec(String datasource) {
    return Gauges.streamSpec(datasource, "gauges", InProcessFleet.servers(), false, "");
  }

  static SegmentFile file(String name) {
    return new SegmentFile(
        "weir/" + name + "/index.zip",
        DAY,
        DAY,
        1,
        1,
        1,
        List.of(),
        List.of(),
        null,
        null,
        null,
        null,
        null);
  }
}
