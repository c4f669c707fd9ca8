package io.millrace.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.RealtimeServer;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FleetStatusTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1|30|false||Every stage is keeping up.",
        "2|600|false|writer|The writer is about 10 min behind. Scale it to 3 replicas.",
        "3|45|false||The writer is about 45 s behind. It has a replica for each partition, so give them more CPU.",
        "1|600|true||Mend the problems before scaling anything.",
        "0|0|false|writer|No writer is running, or it is still starting."
      })
  void theAdviceNamesTheStageThatIsFurthestBehind(
      int replicas, long behind, boolean problems, String scale, String text) {
    List<FleetStatus.Stage> stages =
        List.of(stage("parser", 1, 20), stage("writer", replicas, behind));

    assertThat(FleetStatus.Advice.of(stages, 3, problems))
        .isEqualTo(new FleetStatus.Advice(scale, text));
  }

  @Test
  void theAdviceSaysWhichStreamsHaveNoLiveRows() {
    RealtimeServer server =
        new RealtimeServer(
            0,
            URI.create("http://127.0.0.1"),
            false,
            false,
            Map.of("weir", new RealtimeServer.Held(1, 5)),
            Map.of(),
            "secret");

    assertThat(LiveStatus.of(List.of(), List.of()).advice()).isEmpty();
    assertThat(LiveStatus.of(List.of(server), List.of("weir")).advice()).isEmpty();
    assertThat(LiveStatus.of(List.of(), List.of("weir")).advice()).contains("No realtime service");
    assertThat(LiveStatus.of(List.of(server), List.of("weir", "mill")).advice())
        .contains("holds mill yet");
    assertThat(server.toString()).doesNotContain("secret");
  }

  @Test
  void noMoreIsQueryableThanIsInFlight() {
    List<PipelineState> states =
        List.of(
            States.stream("weir", Counts.of(Counter.READ, 10).plus(Counter.ROLLED_UP_SENT, 10)));

    assertThat(Ledger.ofDatasource(states, 7).queryable()).isEqualTo(7);
    assertThat(Ledger.ofDatasource(states, 12).queryable()).isEqualTo(10);
  }

  private static FleetStatus.Stage stage(String name, int replicas, long behind) {
    return new FleetStatus.Stage(name, replicas, 1, "events", behind, "events", 0, behind);
  }
}
