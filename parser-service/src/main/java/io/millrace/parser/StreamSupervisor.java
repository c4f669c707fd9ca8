package io.millrace.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.inputs.TopicIdentities;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.fleet.streams.PollPacker;
import io.millrace.fleet.streams.StreamsApp;
import io.millrace.pipeline.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.Uuid;

/**
 * Keeps one Streams application running for each topic of each stream that this replica should
 * read.
 */
final class StreamSupervisor {
  private static final int SMALLEST_FETCH = 256 << 10;

  private final Fleet fleet;
  private final Replicas replicas;
  private final Map<Plan, StreamsApp> running = new HashMap<>();
  private final Map<PipelineId, Backlog> backlogs = new HashMap<>();

  /** All that an application is made from. Any other change of spec needs no restart. */
  private record Plan(PipelineId id, String topic, Uuid topicId, int partitions, int fetchBytes) {}

  StreamSupervisor(Fleet fleet, Replicas replicas) {
    this.fleet = fleet;
    this.replicas = replicas;
  }

  void reconcile() {
    ListMultimap<PipelineId, TopicDescription> streams = ownStreams();
    Map<Plan, TopicDescription> wanted = new HashMap<>();
    streams.forEach(
        (id, topic) ->
            wanted.put(
                new Plan(
                    id,
                    topic.name(),
                    topic.topicId(),
                    topic.partitions().size(),
                    fetchBytes(streams.size())),
                topic));
    List<Plan> stale = List.copyOf(Sets.difference(running.keySet(), wanted.keySet()));
    StreamsApp.closeAll(stale.stream().map(running::remove).toList());
    wanted.forEach(
        (plan, topic) -> running.computeIfAbsent(plan, same -> fleet.run(app(plan, topic))));
  }

  private ListMultimap<PipelineId, TopicDescription> ownStreams() {
    List<StreamSpec> active = fleet.specs().activeStreams();
    Set<PipelineId> ids = active.stream().map(StoredSpec::id).collect(Collectors.toSet());
    Sets.difference(backlogs.keySet(), ids).forEach(gone -> fleet.problems().clear(subject(gone)));
    backlogs.keySet().retainAll(ids);
    ids.forEach(id -> backlogs.computeIfAbsent(id, same -> new Backlog()));
    ListMultimap<PipelineId, TopicDescription> own = ArrayListMultimap.create();
    if (active.isEmpty()) {
      return own;
    }
    ListMultimap<PipelineId, TopicDescription> topics = fleet.streamTopics().parsed(active);
    Replicas.Roster roster = replicas.roster();
    for (StreamSpec stream : active) {
      PipelineId id = stream.id();
      if (!topics.containsKey(id) && fleet.specs().source(stream) instanceof Source.Kafka kafka) {
        fleet.problems().report(subject(id), StreamTopics.absence(kafka));
      } else {
        fleet.problems().clear(subject(id));
      }
      topics.get(id).stream()
          .filter(
              topic -> roster.runs(id.datasource() + "/" + topic.name(), topic.partitions().size()))
          .forEach(topic -> own.put(id, topic));
    }
    return own;
  }

  /**
   * Large polls roll up best, but every stream may have a backlog at once, and the heap is shared.
   */
  private static int fetchBytes(int streams) {
    if (streams <= 4) {
      return 8 << 20;
    }
    return streams <= 24 ? 1 << 20 : SMALLEST_FETCH;
  }

  private AppSpec app(Plan plan, TopicDescription topic) {
    Map<String, Object> overrides = new HashMap<>();
    overrides.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, plan.fetchBytes);
    overrides.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, plan.fetchBytes);
    overrides.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, plan.fetchBytes / 64);
    overrides.put(ProducerConfig.BATCH_SIZE_CONFIG, plan.fetchBytes / 32);
    overrides.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 2L * Frame.MAX_BYTES);
    // The broker gathers events into blocks worth sending, and a quiet stream seldom wakes.
    overrides.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, plan.fetchBytes / 2);
    if (plan.fetchBytes == SMALLEST_FETCH) {
      overrides.put(
          ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
          3 * (int) fleet.settings().commitInterval().toMillis());
    }
    overrides.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 3_000);
    overrides.put(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG, 500);
    String datasource = plan.id.datasource();
    Backlog backlog = requireNonNull(backlogs.get(plan.id));
    boolean inbox = plan.topic.equals(fleet.topics().inbox(datasource));
    boolean relay = plan.topic.equals(fleet.topics().relay(datasource));
    Function<StageContext, Deduplicator> admission =
        context -> {
          if (relay) {
            return new RelayDeduplicator(fleet, context, plan.id);
          }
          if (inbox) {
            return new InboxDeduplicator(fleet, context, plan.id);
          }
          fleet
              .topicIdentities()
              .requireSame(new TopicIdentities.Input(datasource, fleet.broker(), topic));
          return new Deduplicator() {};
        };
    return new AppSpec(
        AppSpec.streamName(datasource, plan.topic),
        Checkpoint.scope(datasource, topic.topicId()),
        false,
        List.of(
            new AppSpec.Input(
                List.of(plan.topic),
                inbox || relay,
                context ->
                    new StreamStage(
                        fleet, context, plan.id, topic, backlog, admission.apply(context)))),
        overrides,
        () ->
            relay
                ? (polled, lags) -> polled
                : new PollPacker(
                    () -> inbox || fleet.specs().pipeline(plan.id).format().readsEnvelope()));
  }

  private static String subject(PipelineId id) {
    return "datasource " + id.datasource();
  }
}
