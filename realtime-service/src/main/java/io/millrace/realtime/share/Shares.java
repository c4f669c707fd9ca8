package io.millrace.realtime.share;

import com.google.common.collect.Maps;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.RealtimeServer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Gives each datasource to two of the living replicas that are not leaving. */
final class Shares {
  private static final int COPIES = 2;

  private final String self;
  private final Map<String, RealtimeServer> others;
  private final Set<String> staying;

  Shares(String self, boolean leaving, Map<String, RealtimeServer> alive) {
    this.self = self;
    others = Maps.filterKeys(alive, name -> !name.equals(self));
    staying = new HashSet<>(Maps.filterValues(others, other -> !other.leaving()).keySet());
    if (!leaving) {
      staying.add(self);
    }
  }

  boolean isMine(String datasource) {
    return goesTo(self, datasource);
  }

  /**
   * Whether it goes to others, and all of them can do what this replica does for it.
   *
   * @param commit the last one that changed its open segments
   * @param announced whether Druid can discover this replica
   */
  boolean isTakenOver(String datasource, long commit, boolean announced) {
    if (staying.isEmpty() || isMine(datasource)) {
      return false;
    }
    return Maps.filterKeys(others, name -> goesTo(name, datasource)).values().stream()
        .allMatch(other -> holds(other, datasource, commit) && (other.announced() || !announced));
  }

  /** Whether Druid can get its rows elsewhere. */
  boolean isServedByAnother(String datasource) {
    return others.values().stream()
        .anyMatch(other -> other.announced() && holds(other, datasource, 0));
  }

  private boolean goesTo(String replica, String datasource) {
    return staying.contains(replica)
        && new Replicas.Roster(replica, staying).runs(datasource, COPIES);
  }

  private static boolean holds(RealtimeServer server, String datasource, long commit) {
    RealtimeServer.Held held = server.datasources().get(datasource);
    return held != null && held.commit() >= commit;
  }
}
