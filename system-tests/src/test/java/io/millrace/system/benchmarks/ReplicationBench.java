package io.millrace.system.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Indexing;
import io.millrace.system.fixtures.Replica;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How long a put in HBase takes to be in Solr, with the fleet's default settings. {@code make
 * bench-replication} runs it.
 */
class ReplicationBench {
  private static final int TIMED_PUTS = 600;
  private static final Duration MAX_P99 = Duration.ofSeconds(5);

  @Test
  void measure(@TempDir Path folder) throws Exception {
    try (Indexing servers = new Indexing(folder);
        InProcessFleet fleet =
            new InProcessFleet(
                folder,
                Map.of(
                    "plugins-dir",
                    servers.plugins.toString(),
                    "commit-interval",
                    "PT1S",
                    "partitions",
                    "12"));
        Replica connector = fleet.startWithConnectorApart(Map.of())) {
      fleet.submitStream(servers.spec());
      servers.replicateTo(connector.api());
      servers.table.put(Indexing.put("first", "f1", "weir"));
      servers.awaitEqual();
      Map<String, Long> waiting = new LinkedHashMap<>();
      List<Long> delays = new ArrayList<>();
      for (int put = 0; delays.size() < TIMED_PUTS; put++) {
        if (put < TIMED_PUTS) {
          waiting.put("row" + put, System.currentTimeMillis());
          servers.table.put(Indexing.put("row" + put, "f1", "weir", "f2", "<b>high</b>"));
        }
        Thread.sleep(40);
        for (JsonNode found :
            servers
                .askSolr("get?ids=" + String.join(",", Iterables.limit(waiting.keySet(), 300)))
                .at("/response/docs")) {
          delays.add(System.currentTimeMillis() - waiting.remove(found.get("id").asText()));
        }
      }
      Collections.sort(delays);
      long p99 = delays.get(TIMED_PUTS * 99 / 100);
      System.out.printf(
          "From a put to Solr, over %d puts: p50 %d ms, p99 %d ms%n",
          TIMED_PUTS, delays.get(TIMED_PUTS / 2), p99);
      assertThat(p99).isLessThan(MAX_P99.toMillis());
    }
  }
}
