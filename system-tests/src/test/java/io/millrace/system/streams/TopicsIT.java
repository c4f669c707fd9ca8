package io.millrace.system.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.catalog.Positions;
import io.millrace.ingest.Ingested;
import io.millrace.rollup.RollupService;
import io.millrace.system.fixtures.BrokerProcess;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Replica;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams of several topics, and of topics on another cluster. */
class TopicsIT {
  @TempDir private Path folder;

  @Test
  void aPatternTakesInNewTopicsAndNeverTheFleetsOwn() throws IOException {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      fleet.startAll();
      String prefix = fleet.fleet().settings().name();
      create(fleet.admin(), prefix + "-a");
      Gauges.produce(InProcessFleet.servers(), prefix + "-a", Gauges.events(1_000, 1_100));
      fleet.submitStream(
          spec(prefix + ".*", InProcessFleet.servers()).replace("Offset\":true", "Offset\":false"));
      Gauges.produce(InProcessFleet.servers(), prefix + "-a", Gauges.events(0, 100));
      create(fleet.admin(), prefix + "-b");
      Gauges.produce(InProcessFleet.servers(), prefix + "-b", Gauges.events(100, 200));

      assertThat(fleet.awaitPublished("weir", 200).rejected()).isZero();
      fleet.published("weir").assertHolds(LongStream.range(0, 200));
      assertThat(fleet.catalog("weir").positions())
          .extracting(Positions::topic)
          .containsExactly(prefix + "-a", prefix + "-b");
    }
  }

  @Test
  void anotherClusterIsReadExactlyOnceThroughAKillAnOutageAWipeAndAReset() throws Exception {
    try (BrokerProcess other = new BrokerProcess(folder.resolve("other"));
        InProcessFleet fleet = new InProcessFleet(folder);
        Replica connector = fleet.startWithConnectorApart(Map.of());
        Admin admin = Admin.create(Map.of("bootstrap.servers", other.address()))) {
      create(admin, "gauges-a");
      create(admin, "gauges-b");
      String spec = spec("gauges-.", other.address());
      assertThatThrownBy(() -> fleet.fleet().submitters().forApi().streams(spec, null))
          .hasMessageContaining("millrace.allowed-hosts");
      fleet.submitStream(spec);
      Load load = new Load(other.address(), "gauges-a", 5_000, Gauges::event);
      try (load) {
        fleet.awaitLedger("weir", ledger -> ledger.stored() > 0);
        // With no parser at work, the next connector relays again all that this one had.
        fleet.restart(new RollupService(), new WriterService());
        long parsed = load.produced();
        Checkout.eventually("a backlog").until(() -> load.produced() > parsed + 10_000);
        connector.kill();
        connector.start();
        connector.api().awaitReady();
        fleet.startAll();
        awaitProgress(fleet, load);
        other.close();
        other.start();
        awaitProgress(fleet, load);
      }
      long sent = load.produced();
      fleet.awaitPublished("weir", sent);
      fleet.published("weir").assertHolds(LongStream.range(0, sent));

      connector.kill();
      fleet.wipeTopics();
      fleet.startAll();
      fleet.submitStream(spec);
      Gauges.produce(other.address(), "gauges-b", Gauges.events(sent, sent + 100));
      assertThat(fleet.awaitPublished("weir", 100).read()).isEqualTo(100);
      fleet.published("weir").assertHolds(LongStream.range(0, sent + 100));
      assertAPartitionCanBeMovedBack(fleet);
    }
  }

  private void assertAPartitionCanBeMovedBack(InProcessFleet fleet) throws Exception {
    try (Replica control = fleet.control()) {
      control.api().awaitReady();
      String supervisor = "/druid/indexer/v1/supervisor/weir";
      JsonNode status = control.api().json("GET", supervisor + "/status", "").get("payload");
      assertThat(status.at("/latestOffsets/gauges-b:1").asLong()).isEqualTo(50);
      assertThat(status.get("aggregateLag").asLong()).isZero();

      control
          .api()
          .json(
              "POST",
              supervisor + "/resetOffsets",
              Ingested.json(
                  "{'partitions':{'stream':'gauges-.','partitionOffsetMap':{'gauges-b:1':40}}}"));

      assertThat(fleet.awaitPublished("weir", 110).read()).isEqualTo(110);
    }
  }

  private static void awaitProgress(InProcessFleet fleet, Load load) {
    long produced = load.produced();
    fleet.awaitLedger("weir", ledger -> ledger.stored() > produced);
  }

  private static void create(Admin admin, String topic) {
    InProcessFleet.createTopic(admin, topic, 2);
  }

  private static String spec(String pattern, String servers) {
    return Gauges.streamSpec("weir", pattern, servers, false, "")
        .replace("\"topic\"", "\"topicPattern\"");
  }
}
