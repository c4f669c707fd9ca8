package io.millrace.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.RealtimeServer;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LiveMetricsTest {
  private final MeterRegistry metrics = new SimpleMeterRegistry();

  @Test
  void aStreamThatNoReplicaHoldsHasASeriesToAlertOn() {
    List<RealtimeServer> alive =
        List.of(holding("open"), holding("open"), holding("periodic"), holding("suspended"));
    Map<String, LiveStream> epochs =
        Map.of("open", new LiveStream(7L, 1), "periodic", new LiveStream(null, 1));

    new LiveMetrics(() -> List.of("open", "periodic", "unheld"), () -> alive, () -> epochs, metrics)
        .run();

    assertThat(values("millrace.live.replicas"))
        .isEqualTo(Map.of("open", 2.0, "periodic", 1.0, "unheld", 0.0));
    assertThat(values("millrace.live.open"))
        .isEqualTo(Map.of("open", 1.0, "periodic", 0.0, "unheld", 0.0));
  }

  private static RealtimeServer holding(String datasource) {
    return new RealtimeServer(
        0,
        URI.create("http://127.0.0.1"),
        true,
        false,
        Map.of(datasource, new RealtimeServer.Held(1, 10)),
        Map.of(),
        "token");
  }

  private Map<String, Double> values(String name) {
    return metrics.get(name).gauges().stream()
        .collect(
            Collectors.toMap(gauge -> gauge.getId().getTag("datasource"), gauge -> gauge.value()));
  }
}
