package io.millrace.system.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Positions;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Findings;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LostStorageTest {
  @TempDir private Path folder;

  /** A lost mount leaves no folder, or an empty one. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eventsWaitUntilTheFleetsOwnStorageIsBack(boolean leavesFolder) throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      String topic = fleet.newTopic(1);
      fleet.startAll();
      fleet.submitStream(Gauges.streamSpec("gauges", topic, InProcessFleet.servers(), false, ""));
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 100));
      fleet.awaitPublished("gauges", 100);
      Path deep = fleet.deepStorage();
      Path away = Files.move(deep, folder.resolve("away"));
      if (leavesFolder) {
        Files.createDirectory(deep);
        fleet.startAll();
      }

      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(100, 200));

      fleet.awaitProblem(
          "segment building of gauges: deep storage is gone, or is not this fleet's");
      assertThat(fleet.client().ledger("gauges").orElseThrow().stored()).isEqualTo(100);
      assertThatThrownBy(() -> fleet.catalog("gauges"))
          .hasMessageContaining("deep storage is gone");
      assertThat(Files.deleteIfExists(deep)).as("nothing was written").isEqualTo(leavesFolder);
      Files.move(away, deep);
      fleet.awaitPublished("gauges", 200);
      fleet.published("gauges").assertHolds(LongStream.range(0, 200));
    }
  }

  @Test
  void aWriteFailsIfTheStorageGoesWhileItIsUnderWay() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      DeepStorage storage = fleet.fleet().storage();

      assertThatThrownBy(
              () ->
                  storage.write(
                      "gauges/file",
                      out ->
                          Files.move(
                              fleet.deepStorage().resolve("_millrace"), folder.resolve("away"))))
          .hasMessageContaining("deep storage is gone");
    }
  }

  @Test
  void aFleetWithoutAMarkerTakesOnlyAStorageThatHasItsCatalogs() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      PipelineState published =
          PipelineState.empty(PipelineId.stream("gauges"))
              .plus(Counts.of(Counter.SEGMENTS_STORED, 1), Findings.NONE);
      fleet.fleet().states().put(Map.of(published.id().key(), published));
      DeepStorage storage = fleet.fleet().storage();

      assertThatThrownBy(() -> storage.write("gauges/file", out -> ""))
          .hasMessageContaining("it lacks the catalogs that the fleet has published");
      assertThat(fleet.deepStorage()).doesNotExist();

      Catalog catalog = new Catalog("gauges");
      new Manifests(new LocalStorage(fleet.deepStorage()))
          .write(
              catalog
                  .commit(
                      new CatalogUpdate.NoteStart(new Positions("gauges", null, Map.of(0, 1L))),
                      null,
                      0)
                  .orElseThrow());
      storage.write("gauges/file", out -> "");
      assertThat(storage.list("gauges")).contains("file");
    }
  }
}
