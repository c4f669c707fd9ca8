package io.millrace.writer.upkeep;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import io.millrace.catalog.Catalog;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Topic;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Shares the datasources out among writers: each goes with one partition of their input. */
public final class Ownership {
  static final Duration HOUSEKEEPING_PERIOD = Duration.ofSeconds(1);

  private final Fleet fleet;
  private final Multiset<Integer> partitions = ConcurrentHashMultiset.create();

  /** For each datasource, how many commits had ended when its catalog was last read. */
  private final Map<String, Long> readAt = new ConcurrentHashMap<>();

  /** Work on one datasource, whose cached catalog is up to date. */
  interface Work {
    void on(String datasource) throws IOException;
  }

  public Ownership(Fleet fleet) {
    this.fleet = fleet;
  }

  public void gain(int partition) {
    partitions.add(partition);
  }

  public void lose(int partition) {
    partitions.remove(partition);
  }

  boolean owns(String datasource) {
    int hash = Hashing.murmur3_32_fixed().hashUnencodedChars(datasource).asInt();
    return !fleet.isClosing()
        && partitions.contains(Math.floorMod(hash, fleet.topics().partitions(Topic.ROLLED_UP)));
  }

  /**
   * A failure is a problem of that datasource, and holds up no other. The catalogs are at most a
   * period old.
   */
  void forEach(String activity, Duration period, Work work) {
    Map<String, Long> commits = new TreeMap<>();
    fleet
        .specs()
        .recent(HOUSEKEEPING_PERIOD)
        .forEach(each -> commits.put(each.id().datasource(), 0L));
    fleet
        .accounts()
        .recent(period)
        .values()
        .forEach(
            each ->
                commits.merge(
                    each.id().datasource(), each.counts().get(Counter.COMMITS_ENDED), Long::sum));
    commits.forEach(
        (datasource, ended) -> {
          String subject = activity + " of " + datasource;
          try {
            if (owns(datasource)) {
              if (!ended.equals(readAt.get(datasource))) {
                fleet.catalogs().latest(datasource, Catalog::number);
                readAt.put(datasource, ended);
              }
              work.on(datasource);
            }
            fleet.problems().clear(subject);
          } catch (IOException | RuntimeException e) {
            if (!fleet.isClosing() && !fleet.isBrokerLost()) {
              fleet.problems().report(subject, Problems.describe(e));
            }
          }
        });
  }
}
