package io.millrace.system.faults;

import static io.millrace.system.fixtures.Checkout.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.Manifests;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.EmbeddedZooKeeper;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Published;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Under {@code serve}, the writer and the broker stop together with the only realtime replica. */
class ServeStopIT {
  @TempDir private Path folder;

  @Test
  void openSegmentsArePublishedAndHandedOffFirst() throws Exception {
    Api api = new Api(Checkout.freePort());
    int kafkaPort = Checkout.freePort();
    String kafka = "127.0.0.1:" + kafkaPort;
    try (DruidStandIn druid = new DruidStandIn();
        EmbeddedZooKeeper zooKeeper = new EmbeddedZooKeeper(folder.resolve("zookeeper"))) {
      ProcessBuilder command =
          Checkout.command("millrace", "serve", "--port", api.port(), "--kafka-port", kafkaPort)
              .directory(folder.toFile());
      command
          .environment()
          .putAll(
              Map.of(
                  "MILLRACE_DRUID_METADATA_URL", druid.store().url(),
                  "MILLRACE_DRUID_USER", druid.store().user(),
                  "MILLRACE_DRUID_COORDINATOR_URL", druid.coordinatorUrl(),
                  "MILLRACE_DRUID_ZOOKEEPER", zooKeeper.address()));
      Process serve = Checkout.start(command, "serve-" + api.port());
      try {
        api.awaitReady();
        druid.discovered(
            eventually("the replica").until(zooKeeper::peons, peons -> peons.size() == 1));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", kafka))) {
          InProcessFleet.createTopic(admin, "gauges", 2);
        }
        assertThat(
                api.submit("supervisor", Gauges.streamSpec("gauges", "gauges", kafka, true, ""))
                    .statusCode())
            .isEqualTo(200);
        eventually("an open epoch").until(() -> api.metric("millrace_live_open") == 1);
        Gauges.produce(kafka, "gauges", Gauges.events(0, 1_000));
        eventually("the ids").until(() -> druid.announced("gauges") == 4);
        eventually("the rows")
            .until(
                () ->
                    api.metric("millrace_realtime_rows") > 0
                        && api.ledger("gauges").read() == 1_000);
        assertThat(druid.store().query("SELECT id FROM druid_segments")).isEmpty();

        serve.destroy();

        assertThat(serve.onExit()).succeedsWithin(Duration.ofMinutes(2));
      } finally {
        serve.destroyForcibly().onExit().join();
      }
      assertThat(druid.store().query("SELECT id FROM druid_segments WHERE used")).hasSize(4);
      assertThat(zooKeeper.peons()).isEmpty();
      assertThat(Path.of("target/logs/serve-" + api.port() + ".log"))
          .content()
          .contains("stopping: serving live rows", "for at most 60 s");
      Path storage = folder.resolve("millrace-data/deep-storage");
      assertThat(new Manifests(new LocalStorage(storage)).load("gauges").open().all()).isEmpty();
      Published.read(storage, "gauges").assertHolds(LongStream.range(0, 1_000));
    }
  }
}
