package io.millrace.fleet.testing;

import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.StreamPolicies;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Policies that a test sets. */
public final class SetPolicies implements StreamPolicies {
  public final Map<PipelineId, Duration> periods = new HashMap<>();
  public final Map<PipelineId, Duration> live = new LinkedHashMap<>();
  public final Set<PipelineId> stopped = new HashSet<>();

  @Override
  public Optional<Duration> publishPeriod(PipelineId stream) {
    return Optional.ofNullable(periods.get(stream));
  }

  @Override
  public boolean isStopped(PipelineId stream) {
    return stopped.contains(stream);
  }

  @Override
  public Map<PipelineId, Duration> live() {
    return live;
  }
}
