package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.stage.Problems;
import java.time.Clock;

/** The fleet of a single process, before its services start. */
final class LocalFleet {
  static final Clock CLOCK = Clock.systemUTC();

  private LocalFleet() {}

  /** A connected fleet, on which any job whose command has gone is cancelled. */
  static Fleet connect(LocalSettings settings, boolean embedded) throws InterruptedException {
    Fleet fleet =
        new Fleet(settings.read(), new Problems(Messages::warn), new SimpleMeterRegistry(), CLOCK);
    fleet.connect();
    if (embedded) {
      cancelInterrupted(fleet.client());
    }
    return fleet;
  }

  private static void cancelInterrupted(FleetClient client) {
    for (PipelineState state :
        client.states(each -> each instanceof JobSpec.Batch job && job.attached())) {
      Job job = requireNonNull(state.job());
      if (job.phase() == Job.Phase.PUBLISHING) {
        Messages.warn(
            "the interrupted job " + state.id().job() + " had committed, and will be published");
      } else if (!job.isOver()) {
        client.cancel(state.id(), "its command was interrupted");
        Messages.say("discarding the interrupted job " + state.id().job());
      }
    }
  }
}
