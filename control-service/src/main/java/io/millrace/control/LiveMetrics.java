package io.millrace.control;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.RealtimeServer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** How each running stream that can be live stands with the realtime service, as gauges. */
final class LiveMetrics implements Runnable {
  private final Supplier<List<String>> streams;
  private final Supplier<Collection<RealtimeServer>> alive;
  private final Supplier<Map<String, LiveStream>> epochs;
  private final MultiGauge replicas;
  private final MultiGauge open;

  LiveMetrics(
      Supplier<List<String>> streams,
      Supplier<Collection<RealtimeServer>> alive,
      Supplier<Map<String, LiveStream>> epochs,
      MeterRegistry metrics) {
    this.streams = streams;
    this.alive = alive;
    this.epochs = epochs;
    replicas =
        MultiGauge.builder("millrace.live.replicas")
            .description("Realtime replicas that have all of a stream's unpublished rows")
            .register(metrics);
    open =
        MultiGauge.builder("millrace.live.open")
            .description("Whether a stream keeps its segments open, since Druid sees their rows")
            .register(metrics);
  }

  @Override
  public void run() {
    List<String> datasources = streams.get();
    Collection<RealtimeServer> servers = alive.get();
    Map<String, LiveStream> told = epochs.get();
    show(
        replicas,
        datasources,
        name -> servers.stream().filter(server -> server.datasources().containsKey(name)).count());
    show(
        open,
        datasources,
        name -> told.getOrDefault(name, LiveStream.NONE).epoch() == null ? 0 : 1);
  }

  private static void show(
      MultiGauge gauge, List<String> datasources, ToLongFunction<String> value) {
    gauge.register(
        datasources.stream()
            .<MultiGauge.Row<?>>map(
                name -> MultiGauge.Row.of(Tags.of("datasource", name), value.applyAsLong(name)))
            .toList(),
        true);
  }
}
