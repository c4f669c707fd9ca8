package io.millrace.system.realdruid;

import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Replica;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A test with replicas of the realtime service, which it starts itself. */
abstract class LiveFixture extends RealDruidFixture {
  /** The running ones, oldest first. */
  final List<Replica> replicas = new ArrayList<>();

  @AfterEach
  void killReplicas() {
    Replica.killAll(replicas);
    replicas.clear();
    awaitListed();
  }

  Replica startReplica() {
    Replica replica = replica("realtime-service");
    replicas.add(replica);
    return replica;
  }

  /** Starts or stops replicas, the oldest first, and waits until Druid knows. */
  void scaleTo(int count) {
    while (replicas.size() < count) {
      startReplica();
    }
    replicas.forEach(replica -> replica.api().awaitReady());
    while (replicas.size() > count) {
      replicas.remove(0).stop();
    }
    awaitListed();
  }

  void awaitListed() {
    Checkout.eventually("Druid to list " + replicas.size() + " replicas")
        .until(() -> listed() == replicas.size());
  }

  static long listed() {
    return DRUID.count("sys.servers WHERE server_type = 'peon'");
  }

  /** Submits a stream, and waits until its next event will be live. */
  static void startLive(String datasource, Object spec) {
    millrace.post(Endpoint.SUPERVISORS, spec);
    Checkout.eventually("an open epoch")
        .until(
            () ->
                millrace.api().metric("millrace_live_open{datasource=\"" + datasource + "\"") > 0);
  }

  /** Publishes a stream, and waits until no realtime server has what was published. */
  static void handOff(String datasource) {
    millrace.post(Endpoint.SUPERVISORS + "/" + datasource + "/publish", "{}");
    awaitLoaded(datasource);
    String published = segments(datasource) + " AND is_published = 1";
    Checkout.eventually("the hand-off")
        .until(
            () ->
                DRUID.count(published + " AND is_overshadowed = 0")
                        == catalog(datasource).required("segments").asInt()
                    && DRUID.count(published + " AND num_replicas <> 1") == 0);
  }

  /** How many segments only a realtime server has. */
  static long liveSegments(String datasource) {
    return DRUID.count(segments(datasource) + " AND is_published = 0 AND is_realtime = 1");
  }

  private static String segments(String datasource) {
    return "sys.segments WHERE datasource = '" + datasource + "'";
  }
}
