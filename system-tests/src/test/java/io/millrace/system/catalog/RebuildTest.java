package io.millrace.system.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.ledger.Ledger;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Published;
import io.millrace.system.fixtures.Replica;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The fleet's topics are deleted while events are in flight. Its state folder and consumer groups
 * stay, and are stale.
 */
class RebuildTest {
  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyRowComesBackAndTheStreamGoesOnExactly(boolean rollup) throws Exception {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      fleet.run(
          Gauges.batchSpec(
              "wehr süd",
              Files.write(folder.resolve("events.json"), Gauges.events(0, 50)),
              false,
              false,
              ""));
      String topic = fleet.newTopic(3);
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 100));
      fleet.submitStream(
          Gauges.streamSpec("weir", topic, InProcessFleet.servers(), rollup, "")
              .replace("\"useEarliestOffset\":true", "\"useEarliestOffset\":false"));
      Checkout.eventually("the spec and its start to be in deep storage")
          .until(
              () ->
                  !fleet.catalog("weir").positions().isEmpty()
                      && !fleet.catalog("weir").specs().isEmpty());
      long sent = 100;
      for (Ledger ledger = null;
          ledger == null || ledger.stored() < 1_000 || ledger.inFlight() == 0;
          sent += 200) {
        Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(sent, sent + 200));
        ledger = fleet.client().ledger("weir").orElseThrow();
      }

      fleet.wipeTopics();
      long published =
          Published.read(fleet.deepStorage(), "weir").totals().values().stream()
              .mapToLong(Published.Totals::count)
              .sum();
      assertThat(published)
          .as("the wipe must catch events in flight")
          .isBetween(1_000L, sent - 101);
      fleet.startAll();
      try (Replica control = fleet.control()) {
        control.api().awaitReady();
        assertThat(
                control
                    .api()
                    .json("POST", "/millrace/v1/catalog/rebuild", "")
                    .findValuesAsText("stream"))
            .containsExactly("it has no stream", "its stream goes on from what was published");
        Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(sent, sent + 100));

        fleet.awaitPublished("weir", sent - published);
        fleet.published("weir").assertHolds(LongStream.range(100, sent + 100));
        assertThat(control.api().json("GET", "/druid/coordinator/v1/datasources", "").toString())
            .isEqualTo("[\"wehr süd\",\"weir\"]");
      }
    }
  }
}
