package io.millrace.connector;

import com.google.common.base.Suppliers;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * Plans each job and reads its input, and brings in the streams that are not topics of the fleet's
 * cluster.
 */
@Singleton
public final class ConnectorService implements Service {
  @Override
  public void start(Fleet fleet) {
    batchOnly().start(fleet);
    Supplier<Replicas> replicas =
        Suppliers.memoize(() -> fleet.own(new Replicas(fleet, "connector")));
    Feeds feeds = fleet.own(new Feeds(fleet, replicas));
    PullSchedule pulls = new PullSchedule(fleet, replicas);
    fleet.every(
        "sources",
        Duration.ofSeconds(1),
        () -> {
          List<StoredSpec> streams = fleet.specs().activeStreams();
          feeds.reconcile(streams);
          pulls.run(streams);
        });
    fleet.every(
        "watching other clusters",
        StreamOffsets.WATCH_PERIOD,
        () -> fleet.streamOffsets().watch(StoredSpec::relayed));
  }

  /** The service without streams, for a process that runs one job and ends. */
  public static Service batchOnly() {
    return fleet -> {
      Topics topics = fleet.topics();
      Workers workers = fleet.own(new Workers(fleet));
      fleet.every("snapshots", Duration.ofSeconds(2), workers::releaseListings);
      fleet.run(
          AppSpec.shared(
              "connector",
              new AppSpec.Input(List.of(topics.name(Topic.SPECS)), false, SpecStage::new),
              new AppSpec.Input(
                  List.of(topics.name(Topic.SPLITS)),
                  false,
                  task -> new ReadStage(fleet, task, workers))));
    };
  }
}
