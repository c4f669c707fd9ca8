package io.millrace.system.druid;

import static io.millrace.system.fixtures.Checkout.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.system.fixtures.Database;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.LiveReplica;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A live stream beside a real metadata store, and a Coordinator that loads nothing. */
class HandOffIT {
  private static final String NAME = "weir";
  private static final String COORDINATOR = "/druid/coordinator/v1";
  private static final String HAND_OFF = COORDINATOR + "/datasources/weir/handoffComplete";

  @TempDir private Path folder;

  @Test
  void idsStayUntilNoRuleLoadsThemOrDruidItselfWrites() throws Exception {
    try (Database database = new Database(Database.Kind.POSTGRESQL).withDruidTables();
        CoordinatorStub druid = new CoordinatorStub();
        InProcessFleet fleet =
            new InProcessFleet(
                folder,
                Map.of(
                    "publish-period",
                    "",
                    "druid.metadata-url",
                    database.url(),
                    "druid.user",
                    database.user(),
                    "druid.coordinator-url",
                    druid.url()))) {
      Interval hour = new Interval(Gauges.START, Gauges.START + Duration.ofHours(1).toMillis());
      druid.replies.put(COORDINATOR + "/metadata/datasources", "[]");
      druid.replies.put(
          COORDINATOR
              + "/datasources/weir/intervals/"
              + hour.toString().replace('/', '_')
              + "/serverview",
          "[]");
      druid.replies.put(HAND_OFF, "false");
      String topic = fleet.newTopic(1);
      fleet.startAll();
      try (LiveReplica replica = new LiveReplica(fleet)) {
        fleet.submitStream(Gauges.streamSpec(NAME, topic, InProcessFleet.servers(), false, ""));
        eventually("an open epoch").until(() -> isLive(fleet));
        Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(1, 2));
        eventually("a live row").until(() -> replica.liveEvents(NAME) == 1);

        fleet.fleet().streamPublisher().publish(NAME);
        int asked = druid.logins.size();
        eventually("many questions").until(() -> druid.logins.size() > asked + 12);
        assertThat(replica.liveEvents(NAME)).isOne();
        druid.replies.put(HAND_OFF, "true");
        eventually("the hand-off").until(() -> replica.ids(NAME).isEmpty());

        druid.replies.put(HAND_OFF, "false");
        Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(1, 2));
        eventually("another live row").until(() -> replica.liveEvents(NAME) == 1);
        database.execute("INSERT INTO druid_tasks VALUES ('index_1', 'weir', true)");
        eventually("the id to be withdrawn").until(() -> replica.ids(NAME).isEmpty());
        assertThat(isLive(fleet)).isFalse();
        assertThat(fleet.catalog(NAME).served()).hasSize(2);

        database.execute("UPDATE druid_tasks SET active = false");
        eventually("an open epoch again").until(() -> isLive(fleet));
      }
    }
  }

  private static boolean isLive(InProcessFleet fleet) {
    return fleet.fleet().liveStreams().values().getOrDefault(NAME, LiveStream.NONE).epoch() != null;
  }
}
