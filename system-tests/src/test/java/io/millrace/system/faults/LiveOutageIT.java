package io.millrace.system.faults;

import static io.millrace.system.fixtures.Checkout.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.system.fixtures.BrokerProcess;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.LiveReplica;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a replica of the realtime service does while its broker is down. */
class LiveOutageIT {
  @TempDir private Path folder;

  @Test
  void itGoesOnAnsweringAndCatchesUpAfterwards() throws IOException {
    try (BrokerProcess broker = new BrokerProcess(folder.resolve("kafka"));
        InProcessFleet fleet =
            new InProcessFleet(
                folder, Map.of("bootstrap-servers", broker.address(), "publish-period", ""));
        LiveReplica replica = new LiveReplica(fleet)) {
      String topic = fleet.newTopic(2);
      fleet.startAll();
      fleet.submitStream(Gauges.streamSpec("gauges", topic, broker.address(), false, ""));
      eventually("an open epoch")
          .until(() -> fleet.fleet().liveStreams().values().get("gauges").epoch() != null);
      Gauges.produce(broker.address(), topic, Gauges.events(0, 100));
      eventually("the rows").until(() -> replica.liveEvents("gauges") == 100);

      broker.close();

      replica.process().awaitProblem("live rows: cannot read the topics");
      assertThat(replica.process().fleet().probes().isReady()).isFalse();
      assertThat(replica.liveEvents("gauges")).isEqualTo(100);

      broker.start();
      Gauges.produce(broker.address(), topic, Gauges.events(100, 200));

      eventually("all rows").until(() -> replica.allEvents("gauges").orElse(0L) == 200);
      eventually("readiness").until(replica.process().fleet().probes()::isReady);
      eventually("no problem")
          .until(() -> replica.process().fleet().problems().current().isEmpty());
    }
  }
}
