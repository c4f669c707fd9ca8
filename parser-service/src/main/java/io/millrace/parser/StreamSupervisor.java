package io.millrace.parser;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.streams.StreamsApp;
import io.millrace.fleet.streams.StreamsApps;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one Streams application running for each topic of each stream that this replica should
 * read.
 */
final class StreamSupervisor {
  static final Duration PERIOD = Duration.ofSeconds(1);

  /**
   * While every stream has a topic and no spec or replica changes, only one round in so many asks
   * the broker.
   */
  private static final int ROUNDS_PER_LOOK = 5;

  private final Specs specs;
  private final StreamTopics streamTopics;
  private final Replicas replicas;
  private final StreamApplications layouts;
  private final StreamsApps apps;
  private final Problems problems;
  private final Map<Plan, Running> running = new HashMap<>();
  private final Map<PipelineId, Backlog> backlogs = new HashMap<>();
  private @Nullable Demand settled;
  private long rounds;

  private record Demand(List<StreamSpec> streams, Replicas.Roster roster) {}

  /** All that an application is made from. Any other change of spec needs no restart. */
  private record Plan(PipelineId id, String topic, Uuid topicId, int partitions) {}

  private record Running(StreamsApp app, Backlog backlog, FetchSize size) {
    /** Others have gone since it started, and its own backlog is worth a restart. */
    boolean shouldGrowTo(FetchSize allowed) {
      return size.bytes < allowed.bytes && !backlog.isEmpty();
    }
  }

  StreamSupervisor(
      Specs specs,
      StreamTopics streamTopics,
      Replicas replicas,
      StreamApplications layouts,
      StreamsApps apps,
      Problems problems) {
    this.specs = specs;
    this.streamTopics = streamTopics;
    this.replicas = replicas;
    this.layouts = layouts;
    this.apps = apps;
    this.problems = problems;
  }

  void reconcile() {
    List<StreamSpec> active = specs.activeStreams(PERIOD);
    if (++rounds % ROUNDS_PER_LOOK != 0
        && settled != null
        && settled.equals(new Demand(active, replicas.roster()))) {
      return;
    }
    Map<Plan, TopicDescription> wanted = new HashMap<>();
    ownStreams(active)
        .forEach(
            (id, topic) ->
                wanted.put(
                    new Plan(id, topic.name(), topic.topicId(), topic.partitions().size()), topic));
    FetchSize size = FetchSize.among(wanted.size());
    List<Plan> stale =
        running.entrySet().stream()
            .filter(
                each -> !wanted.containsKey(each.getKey()) || each.getValue().shouldGrowTo(size))
            .map(Map.Entry::getKey)
            .toList();
    StreamsApp.closeAll(stale.stream().map(running::remove).map(Running::app).toList());
    wanted.forEach(
        (plan, topic) -> running.computeIfAbsent(plan, same -> start(plan.id, topic, size)));
  }

  private Running start(PipelineId id, TopicDescription topic, FetchSize size) {
    Backlog backlog = requireNonNull(backlogs.get(id));
    return new Running(apps.run(layouts.of(id, topic, backlog, size)), backlog, size);
  }

  private ListMultimap<PipelineId, TopicDescription> ownStreams(List<StreamSpec> active) {
    settled = null;
    Set<PipelineId> ids = active.stream().map(StoredSpec::id).collect(Collectors.toSet());
    Sets.difference(backlogs.keySet(), ids).forEach(gone -> problems.clear(subject(gone)));
    backlogs.keySet().retainAll(ids);
    ids.forEach(id -> backlogs.computeIfAbsent(id, same -> new Backlog()));
    ListMultimap<PipelineId, TopicDescription> own = ArrayListMultimap.create();
    if (active.isEmpty()) {
      return own;
    }
    ListMultimap<PipelineId, TopicDescription> topics = streamTopics.parsed(active);
    Replicas.Roster roster = replicas.roster();
    for (StreamSpec stream : active) {
      PipelineId id = stream.id();
      if (!topics.containsKey(id) && specs.source(stream) instanceof Source.Kafka kafka) {
        problems.report(subject(id), StreamTopics.absence(kafka));
      } else {
        problems.clear(subject(id));
      }
      topics.get(id).stream()
          .filter(
              topic -> roster.runs(id.datasource() + "/" + topic.name(), topic.partitions().size()))
          .forEach(topic -> own.put(id, topic));
    }
    if (topics.keySet().containsAll(ids)) {
      settled = new Demand(active, roster);
    }
    return own;
  }

  private static String subject(PipelineId id) {
    return "datasource " + id.datasource();
  }
}
