package io.millrace.connector;

import com.google.common.base.Suppliers;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.pipeline.Source;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Plans each job and reads its input, and brings in the streams that are not topics of the fleet's
 * cluster.
 */
@Singleton
public final class ConnectorService implements Service {
  private static final Duration PERIOD = Duration.ofSeconds(1);

  @Override
  public void start(Fleet fleet) {
    batchOnly().start(fleet);
    Lifecycle lifecycle = fleet.lifecycle();
    Supplier<Replicas> replicas = Suppliers.memoize(() -> fleet.join("connector"));
    Inboxes inboxes =
        new Inboxes(
            lifecycle, fleet.broker(), fleet.topics(), fleet.settings(), fleet.streamOffsets());
    Feeds feeds =
        lifecycle.own(
            new Feeds(fleet.problems(), stream -> feedOf(fleet, stream, inboxes, replicas)));
    PullSchedule pulls =
        new PullSchedule(
            fleet.specs(),
            fleet.problems(),
            fleet.client(),
            fleet.clock(),
            fleet.catalogs(),
            replicas);
    lifecycle.every(
        "sources",
        PERIOD,
        () -> {
          List<StreamSpec> streams = fleet.specs().activeStreams(PERIOD);
          feeds.reconcile(streams);
          pulls.run(streams);
        });
    lifecycle.every(
        "watching other clusters",
        StreamOffsets.WATCH_PERIOD,
        () -> fleet.streamOffsets().watch(StreamSpec::relayed));
  }

  /** The service without streams, for a process that runs one job and ends. */
  public static Service batchOnly() {
    return fleet -> {
      Topics topics = fleet.topics();
      KnownJobs jobs =
          new StoredJobs(
              fleet.specs(),
              fleet.client(),
              fleet.contexts(),
              fleet.accessPolicy(),
              replay ->
                  (pipeline, context) ->
                      new ReplayInput(
                          replay, fleet.specs(), fleet.client(), fleet.catalogs(), fleet.storage()),
              fleet.clock());
      Workers workers = fleet.lifecycle().own(new Workers());
      fleet
          .lifecycle()
          .every("snapshots", Duration.ofSeconds(2), () -> workers.releaseListings(jobs));
      fleet
          .apps()
          .run(
              AppSpec.shared(
                  "connector",
                  new AppSpec.Input(List.of(topics.name(Topic.SPECS)), false, SpecStage::new),
                  new AppSpec.Input(
                      List.of(topics.name(Topic.SPLITS)),
                      false,
                      context ->
                          new ReadStage(
                              context, jobs, workers, fleet.metrics(), fleet.problems()))));
    };
  }

  private static Optional<Feed> feedOf(
      Fleet fleet, StreamSpec stream, Inboxes inboxes, Supplier<Replicas> replicas) {
    Source source = fleet.specs().source(stream);
    if (source instanceof Source.Rabbit queue) {
      return Optional.of(
          new RabbitFeed(
              fleet.broker(),
              fleet.topics(),
              fleet.client(),
              fleet.storage(),
              fleet.clock(),
              stream.id(),
              queue));
    }
    if (source instanceof Source.Flume port) {
      return Optional.of(new FlumeFeed(fleet.settings(), fleet.problems(), inboxes, stream, port));
    }
    if (stream.relayed() && source instanceof Source.Kafka kafka) {
      return Optional.of(
          new KafkaRelay(
              fleet.topicIdentities(),
              fleet.settings(),
              fleet.broker(),
              fleet.streamTopics(),
              fleet.checkpoints(),
              fleet.specs(),
              fleet.topics(),
              stream,
              kafka,
              replicas.get()));
    }
    return Optional.empty();
  }
}
