package io.millrace.parser;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.inputs.TopicIdentities;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.pipeline.Tuning;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** Parses the chunks of every batch job in one application, and each stream in its own. */
@Singleton
public final class ParserService implements Service {
  /** A job that was shut down is parsed for at most this much longer. */
  private static final Duration LEDGER_AGE = Duration.ofSeconds(1);

  /** Well inside a transaction's time-out. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  @Override
  public void start(Fleet fleet) {
    batchOnly().start(fleet);
    StreamApplications layouts =
        new StreamApplications(
            id -> new LiveSpec.Stored(id, fleet.specs(), fleet.liveStreams(), fleet.lifecycle()),
            parsers(fleet),
            fleet.topics(),
            key -> fleet.checkpoints().refresh().get(key),
            (datasource, topic) ->
                fleet
                    .topicIdentities()
                    .requireSame(new TopicIdentities.Input(datasource, fleet.broker(), topic)),
            fleet.settings().commitInterval());
    StreamSupervisor supervisor =
        new StreamSupervisor(
            fleet.specs(),
            fleet.streamTopics(),
            fleet.join("parser"),
            layouts,
            fleet.apps(),
            fleet.problems());
    fleet.lifecycle().every("streams", StreamSupervisor.PERIOD, supervisor::reconcile);
    fleet
        .lifecycle()
        .every(
            "watching topics",
            StreamOffsets.WATCH_PERIOD,
            () -> fleet.streamOffsets().watch(stream -> !stream.relayed()));
  }

  /** The service without streams, for a process that runs one job and ends. */
  public static Service batchOnly() {
    return fleet -> {
      FailedJobs failed =
          new FailedJobs(
              job ->
                  fleet
                      .states()
                      .recent(LEDGER_AGE)
                      .getOrDefault(job.key(), PipelineState.empty(job))
                      .hasFailed());
      fleet
          .apps()
          .run(
              AppSpec.shared(
                  "parser",
                  new AppSpec.Input(
                      List.of(fleet.topics().name(Topic.RAW)),
                      false,
                      context ->
                          new ChunkStage(
                              context,
                              fleet.specs()::pipeline,
                              parsers(fleet),
                              failed,
                              LONGEST_WAIT))));
    };
  }

  private static Parsers parsers(Fleet fleet) {
    return new Parsers(
        fleet.contexts().unrestricted(),
        fleet.metrics(),
        fleet.settings().publishPeriod().orElse(Tuning.USUAL_PERIOD));
  }
}
