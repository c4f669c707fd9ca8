package io.millrace.writer;

import io.millrace.catalog.Manifests;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.coordination.CatalogLoader;
import io.millrace.fleet.coordination.Coordinator;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.writer.catalog.PublishStage;
import io.millrace.writer.upkeep.Ownership;
import io.millrace.writer.upkeep.Upkeep;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Builds segments, commits them to the catalog, and publishes the commits to deep storage. */
@Singleton
public final class WriterService implements Service {
  @Override
  public void start(Fleet fleet) {
    start(fleet, true);
  }

  /** The service without background upkeep, for a process that runs one task and ends. */
  public static Service tasksOnly() {
    return fleet -> start(fleet, false);
  }

  private static Stage owning(Ownership ownership, int partition, Stage stage) {
    ownership.gain(partition);
    return new Stage() {
      @Override
      public void handle(Frame frame, long offset) {
        stage.handle(frame, offset);
      }

      @Override
      public long oldestNeeded() {
        return stage.oldestNeeded();
      }

      @Override
      public void close() {
        ownership.lose(partition);
        stage.close();
      }
    };
  }

  private static void start(Fleet fleet, boolean background) {
    Topics topics = fleet.topics();
    Path scratch = fleet.settings().stateDir();
    BuildThreads builders =
        fleet.own(
            new BuildThreads(
                fleet.own(
                    new TopicBlockLog(fleet.broker(), topics.name(Topic.ROLLED_UP), fleet.clock())),
                scratch,
                new SegmentBuilder(
                    fleet.storage(), fleet.catalogs(), scratch, fleet.metrics(), fleet.clock())));
    Manifests manifests = new Manifests(fleet.storage());
    CatalogLoader loader = fleet.own(new CatalogLoader(manifests, fleet.problems()));
    Ownership ownership = new Ownership(fleet);
    fleet.run(
        AppSpec.shared(
            "writer",
            new AppSpec.Input(
                List.of(topics.name(Topic.ROLLED_UP)),
                true,
                task ->
                    owning(
                        ownership,
                        task.partition(),
                        new WriterStage(
                            task, builders, fleet.settings().commitInterval(), fleet.problems()))),
            new AppSpec.Input(
                List.of(topics.name(Topic.REPORTS)),
                true,
                task ->
                    new Coordinator(
                        task,
                        loader,
                        fleet.specs(),
                        fleet.problems(),
                        fleet.settings().publishPeriod()))));
    // Its own application, so that slow or failing storage holds up nothing else.
    fleet.run(
        AppSpec.shared(
            "publisher",
            new AppSpec.Input(
                List.of(topics.name(Topic.CATALOG)),
                false,
                task -> new PublishStage(fleet, task, manifests))));
    fleet.every("topic trimming", Duration.ofSeconds(10), fleet.own(new Trimmer(fleet)));
    new Upkeep(fleet, ownership).start(background);
  }
}
