package io.millrace.system.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Catalog;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Load;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A manifest's offsets are those of its rows, however long some of them take. */
class EpochTest {
  @TempDir private Path folder;

  @Test
  void shorteningThePeriodPublishesWhatWaitedUnderTheLongerOne() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      String topic = fleet.newTopic(1);
      fleet.startAll();
      fleet.submitStream(spec(topic, "'publishPeriod':'PT24H'"));
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 100));
      fleet.awaitLedger("gauges", ledger -> ledger.read() == 100);

      fleet.submitStream(spec(topic, ""));
      fleet.awaitPublished("gauges", 100);
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(100, 110));

      fleet.awaitPublished("gauges", 110);
      fleet.published("gauges").assertHolds(LongStream.range(0, 110));
      assertThat(fleet.catalog("gauges").offsets(topic, null)).isEqualTo(Map.of(0, 110L));
    }
  }

  @Test
  void aFlowingStreamPublishesWhatItHasReadOnRequestAndTheRestWhenItIsSuspended()
      throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      String topic = fleet.newTopic(2);
      fleet.startAll();
      fleet.submitStream(spec(topic, "'publishPeriod':'PT24H'"));
      Load load = new Load(InProcessFleet.servers(), topic, 200, Gauges::event);
      try (load) {
        long read = fleet.awaitLedger("gauges", ledger -> ledger.read() > 0).read();

        long commit = fleet.fleet().streamPublisher().publish("gauges");

        Catalog catalog = fleet.catalog("gauges");
        assertThat(catalog.number()).isGreaterThanOrEqualTo(commit);
        assertThat(catalog.served().stream().mapToLong(each -> each.file().events()).sum())
            .isGreaterThanOrEqualTo(read)
            .isEqualTo(catalog.offsets(topic, null).values().stream().reduce(0L, Long::sum));
      }
      fleet.awaitLedger("gauges", ledger -> ledger.read() == load.produced());

      fleet
          .client()
          .setState(fleet.fleet().specs().stream("gauges").orElseThrow(), StreamSpec.SUSPENDED);

      fleet.awaitPublished("gauges", load.produced());
      fleet.published("gauges").assertHolds(LongStream.range(0, load.produced()));
    }
  }

  private static String spec(String topic, String tuning) {
    return Gauges.streamSpec("gauges", topic, InProcessFleet.servers(), true, tuning);
  }
}
