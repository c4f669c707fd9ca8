package io.millrace.fleet.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RosterTest {
  @Test
  void eachStreamRunsOnAsManyReplicasAsItHasPartitions() {
    Set<String> alive = Set.of("a", "b", "c", "d");
    Map<String, Integer> load = new HashMap<>();

    for (int stream = 0; stream < 400; stream++) {
      String name = "stream" + stream;
      int partitions = 1 + stream % 6;
      List<String> runners =
          alive.stream()
              .filter(self -> new Replicas.Roster(self, alive).runs(name, partitions))
              .toList();
      assertThat(runners).hasSize(Math.min(partitions, alive.size()));
      runners.forEach(runner -> load.merge(runner, 1, Integer::sum));
    }

    assertThat(load.values()).hasSize(4).allSatisfy(count -> assertThat(count).isBetween(260, 340));
  }
}
