package io.millrace.rollup;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** Rolls up every datasource in one application. */
@Singleton
public final class RollupService implements Service {
  @Override
  public void start(Fleet fleet) {
    Duration commitInterval = fleet.settings().commitInterval();
    fleet
        .apps()
        .run(
            AppSpec.shared(
                "rollup",
                new AppSpec.Input(
                    List.of(fleet.topics().name(Topic.PARSED)),
                    true,
                    task -> new RollupStage(task, commitInterval, fleet.problems()))));
  }
}
