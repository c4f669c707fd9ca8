package io.millrace.parser;

import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.fleet.streams.PollPacker;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.clients.admin.TopicDescription;
import org.jspecify.annotations.Nullable;

/** Lays out the application that parses one topic of a stream. */
record StreamApplications(
    Function<PipelineId, LiveSpec> specs,
    Parsers parsers,
    Topics topics,
    Function<String, @Nullable Checkpoint> checkpoints,
    BiConsumer<String, TopicDescription> requireSameTopic,
    Duration commitInterval) {

  AppSpec of(PipelineId id, TopicDescription topic, Backlog backlog, FetchSize size) {
    String datasource = id.datasource();
    LiveSpec spec = specs.apply(id);
    boolean inbox = topic.name().equals(topics.inbox(datasource));
    boolean relay = topic.name().equals(topics.relay(datasource));
    Function<StageContext, Deduplicator> deduplicator =
        context -> {
          if (relay) {
            return new RelayDeduplicator(context, id, checkpoints);
          }
          if (inbox) {
            return new InboxDeduplicator(context, spec, parsers.metrics());
          }
          requireSameTopic.accept(datasource, topic);
          return new Deduplicator() {};
        };
    return new AppSpec(
        AppSpec.streamName(datasource, topic.name()),
        Checkpoint.scope(datasource, topic.topicId()),
        false,
        List.of(
            new AppSpec.Input(
                List.of(topic.name()),
                inbox || relay,
                context ->
                    new StreamStage(
                        context, spec, parsers, topic, backlog, deduplicator.apply(context)))),
        size.settings(commitInterval),
        () ->
            relay
                ? (polled, lags) -> polled
                : new PollPacker(() -> inbox || spec.pipeline().format().readsEnvelope()));
  }
}
