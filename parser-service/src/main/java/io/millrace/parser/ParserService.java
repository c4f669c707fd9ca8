package io.millrace.parser;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;

/** Parses the chunks of every batch job in one application, and each stream in its own. */
@Singleton
public final class ParserService implements Service {
  @Override
  public void start(Fleet fleet) {
    batchOnly().start(fleet);
    StreamSupervisor supervisor =
        new StreamSupervisor(fleet, fleet.own(new Replicas(fleet, "parser")));
    fleet.every("streams", Duration.ofSeconds(1), supervisor::reconcile);
    fleet.every(
        "watching topics",
        StreamOffsets.WATCH_PERIOD,
        () -> fleet.streamOffsets().watch(stream -> !stream.relayed()));
  }

  /** The service without streams, for a process that runs one job and ends. */
  public static Service batchOnly() {
    return fleet ->
        fleet.run(
            AppSpec.shared(
                "parser",
                new AppSpec.Input(
                    List.of(fleet.topics().name(Topic.RAW)),
                    false,
                    task -> new ChunkStage(fleet, task))));
  }
}
