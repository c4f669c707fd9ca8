package io.millrace.writer;

import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.StreamPolicies;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Tuning;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Tells coordinators how streams should publish, from their specs and the realtime servers. */
final class SpecPolicies implements StreamPolicies {
  /**
   * Kafka keeps an open segment's blocks, and a lost cluster's are read again from the user's
   * topic.
   */
  private static final Duration LONGEST_OPEN = Duration.ofHours(1);

  /** A stream with a shorter period is compacted as though it were not live. */
  private static final Duration SELDOM = Duration.ofMinutes(10);

  private final Specs specs;
  private final RealtimeServers servers;
  private final Predicate<String> druidAllows;
  private final Optional<Duration> fleetPeriod;
  private volatile Map<PipelineId, Duration> live = Map.of();

  SpecPolicies(
      Specs specs,
      RealtimeServers servers,
      Predicate<String> druidAllows,
      Optional<Duration> fleetPeriod) {
    this.specs = specs;
    this.servers = servers;
    this.druidAllows = druidAllows;
    this.fleetPeriod = fleetPeriod;
  }

  void refresh(Duration age) {
    specs.recent(age);
    Set<String> served =
        servers.alive().values().stream()
            .filter(server -> server.announced() && !server.leaving())
            .flatMap(server -> server.datasources().keySet().stream())
            .filter(druidAllows)
            .collect(Collectors.toSet());
    Map<PipelineId, Duration> found = new HashMap<>();
    for (String datasource : served) {
      PipelineId stream = PipelineId.stream(datasource);
      pipeline(stream)
          .filter(pipeline -> pipeline.canBeLive() && !isStopped(stream))
          .ifPresent(pipeline -> found.put(stream, period(pipeline, LONGEST_OPEN)));
    }
    live = Map.copyOf(found);
  }

  /** Whether it does so while it is live. */
  boolean publishesSeldom(PipelineId stream) {
    return pipeline(stream)
        .filter(pipeline -> period(pipeline, LONGEST_OPEN).compareTo(SELDOM) < 0)
        .isEmpty();
  }

  @Override
  public Optional<Duration> publishPeriod(PipelineId stream) {
    return pipeline(stream).map(pipeline -> period(pipeline, Tuning.USUAL_PERIOD));
  }

  @Override
  public boolean isStopped(PipelineId stream) {
    return specs.knownStream(stream.datasource()).filter(StreamSpec::suspended).isPresent();
  }

  @Override
  public Map<PipelineId, Duration> live() {
    return live;
  }

  private Optional<Pipeline> pipeline(PipelineId stream) {
    return Optional.ofNullable(specs.known(stream)).filter(specs::compiles).map(specs::pipeline);
  }

  private Duration period(Pipeline pipeline, Duration usual) {
    return pipeline.tuning().publishPeriodOr(fleetPeriod.orElse(usual));
  }
}
