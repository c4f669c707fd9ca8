package io.millrace.fleet.streams;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;

/** Makes the {@link KafkaStreams} of an application, each time that it starts. */
public record StreamsFactory(
    FleetSettings settings,
    Broker broker,
    Topics topics,
    Table<Checkpoint> checkpoints,
    Problems problems,
    MeterRegistry metrics,
    Clock clock) {
  KafkaStreams create(AppSpec app) throws IOException {
    CommitPace pace = new CommitPace(settings.commitInterval(), clock);
    StreamsSettings clients = new StreamsSettings(settings, broker, topics, checkpoints, app, pace);
    StreamsConfig config = clients.config();
    OldStores.distrust(
        Path.of(
            config.getString(StreamsConfig.STATE_DIR_CONFIG),
            config.getString(StreamsConfig.APPLICATION_ID_CONFIG)),
        clock.instant());
    return new KafkaStreams(
        new StageTopology(TopicLayout.of(topics), problems, metrics, clock, pace).of(app),
        config,
        clients);
  }
}
