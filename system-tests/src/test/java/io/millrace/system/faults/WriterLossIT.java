package io.millrace.system.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.parser.ParserService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Replica;
import io.millrace.writer.WriterService;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** It has the machine to itself, since it holds datasources to a deadline. */
@Isolated
class WriterLossIT {
  private static final List<String> DATASOURCES = List.of("weir", "sluice", "lock", "race");
  private static final Duration PERIOD = Duration.ofSeconds(2);

  /** The time-out, and the longest that this broker takes to notice one. */
  private static final Duration TRANSACTION = Duration.ofSeconds(12 + 2);

  /** The survivor hears of it with a heartbeat, and restores the partitions that it gains. */
  private static final Duration REBALANCE = Duration.ofSeconds(8);

  private final Map<String, Long> stored = new HashMap<>();
  private final Map<String, Stopwatch> sinceCommit = new HashMap<>();
  private final Map<String, Duration> longestWait = new TreeMap<>();
  @TempDir private Path folder;

  @Test
  void killingOneOfTwoWritersDelaysNoDatasourceByMoreThanATimeOutAndARebalance() {
    try (InProcessFleet fleet =
            new InProcessFleet(
                folder, Map.of("partitions", "4", "publish-period", PERIOD.toString()));
        Replica victim = fleet.apart("segment-writer", Map.of())) {
      fleet.restart(new ParserService(), new WriterService());
      String topic = fleet.newTopic(1);
      DATASOURCES.forEach(
          name -> fleet.submitStream(Gauges.streamSpec(name, topic, "", false, "")));
      Load load = new Load(InProcessFleet.servers(), topic, 50, Gauges::event);
      try (load) {
        Checkout.eventually("the other writer to coordinate some of the datasources")
            .until(
                () ->
                    victim
                        .api()
                        .get("/q/metrics")
                        .body()
                        .matches("(?s).*\nmillrace_catalogs [1-3].*"));
        watch(fleet, load.produced());
        longestWait.clear();
        sinceCommit.clear();

        victim.kill();
        watch(fleet, load.produced() + 100);
      }

      System.out.println("longest time between commits: " + longestWait);
      assertThat(longestWait.values())
          .hasSameSizeAs(DATASOURCES)
          .allSatisfy(
              wait -> assertThat(wait).isLessThan(PERIOD.plus(TRANSACTION).plus(REBALANCE)));
      for (String name : DATASOURCES) {
        assertThat(fleet.awaitPublished(name, load.produced()))
            .extracting(Ledger::stored, Ledger::lost)
            .containsExactly(load.produced(), 0L);
      }
    }
  }

  /** Times the commits of each datasource, until all have stored some number of events. */
  private void watch(InProcessFleet fleet, long events) {
    Checkout.eventually(events + " events")
        .pollInSameThread()
        .until(
            () -> {
              for (String name : DATASOURCES) {
                Stopwatch waited =
                    sinceCommit.computeIfAbsent(name, same -> Stopwatch.createStarted());
                longestWait.merge(name, waited.elapsed(), Comparators::max);
                Long now =
                    fleet.catalog(name).served().stream()
                        .mapToLong(each -> each.file().events())
                        .sum();
                if (!now.equals(stored.put(name, now))) {
                  waited.reset().start();
                }
              }
              return Collections.min(stored.values()) >= events;
            });
  }
}
