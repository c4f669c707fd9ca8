package io.millrace.writer;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.coordination.Coordinator;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.writer.catalog.Publisher;
import io.millrace.writer.upkeep.Ownership;
import io.millrace.writer.upkeep.UpkeepService;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.producer.Producer;

/** Builds segments, commits them to the catalog, and publishes the commits to deep storage. */
@Singleton
public final class WriterService implements Service {
  private static final Duration POLICY_AGE = Duration.ofSeconds(1);

  @Override
  public void start(Fleet fleet) {
    start(fleet, true);
  }

  /** The service without background upkeep, for a process that runs one task and ends. */
  public static Service tasksOnly() {
    return fleet -> start(fleet, false);
  }

  private static void start(Fleet fleet, boolean background) {
    Topics topics = fleet.topics();
    Lifecycle lifecycle = fleet.lifecycle();
    Path scratch = fleet.settings().stateDir();
    Ownership ownership = new Ownership(topics.partitions(Topic.REPORTS), lifecycle::isClosing);
    UpkeepService upkeep = new UpkeepService(fleet, ownership);
    SpecPolicies policies =
        new SpecPolicies(
            fleet.specs(),
            fleet.realtimeServers(),
            upkeep::allowsLive,
            fleet.settings().publishPeriod());
    lifecycle.every("publishing policies", POLICY_AGE, () -> policies.refresh(POLICY_AGE));
    BuildThreads builders =
        lifecycle.own(
            new BuildThreads(
                lifecycle.own(
                    new TopicBlockLog(fleet.broker(), topics.name(Topic.ROLLED_UP), fleet.clock())),
                scratch,
                new SegmentBuilder(
                    fleet.storage(),
                    fleet.catalogs(),
                    scratch,
                    fleet.metrics(),
                    fleet.clock(),
                    policies::publishesSeldom)));
    Publisher publisher = publisher(fleet);
    Function<StageContext, Stage> writers =
        context ->
            new WriterStage(context, builders, fleet.settings().commitInterval(), fleet.problems());
    Function<StageContext, Stage> coordinators =
        context ->
            ownership.during(
                new Coordinator(context, publisher.open(), policies, fleet.problems()),
                context.partition());
    fleet
        .apps()
        .run(
            AppSpec.shared(
                "writer",
                new AppSpec.Input(List.of(topics.name(Topic.ROLLED_UP)), true, writers),
                new AppSpec.Input(List.of(topics.name(Topic.REPORTS)), true, coordinators)));
    Trimmer trimmer =
        lifecycle.own(
            new Trimmer(
                fleet.broker(),
                topics,
                fleet.checkpoints(),
                fleet.realtimeServers(),
                fleet.brokerHealth()));
    lifecycle.every("topic trimming", Duration.ofSeconds(10), trimmer);
    upkeep.start(background);
  }

  private static Publisher publisher(Fleet fleet) {
    Producer<byte[], byte[]> producer = fleet.broker().newProducer(Map.of());
    fleet.lifecycle().own(() -> producer.close(Duration.ZERO));
    String reports = fleet.topics().name(Topic.REPORTS);
    Publisher publisher =
        new Publisher(
            fleet.storage(),
            written ->
                Broker.await(
                    Broker.send(producer, reports, written.datasource(), Frame.encode(written))),
            fleet.problems());
    fleet.metrics().gauge("millrace.catalogs", publisher, Publisher::catalogs);
    return fleet.lifecycle().own(publisher);
  }
}
