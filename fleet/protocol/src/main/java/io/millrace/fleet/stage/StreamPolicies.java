package io.millrace.fleet.stage;

import io.millrace.fleet.protocol.PipelineId;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * How each stream should publish now, as its spec and the realtime servers have it. No call waits.
 */
public interface StreamPolicies {
  /** Its period, if its spec is known. */
  Optional<Duration> publishPeriod(PipelineId stream);

  /** Whether it is suspended or terminated. */
  boolean isStopped(PipelineId stream);

  /**
   * The streams whose rows a realtime server gives to Druid, and how long each one's epochs may
   * stay open.
   */
  Map<PipelineId, Duration> live();
}
