package io.millrace.fleet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Positions;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Reset;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.LoggerFactory;

/** Where a stream is in one of its topics. */
public record StreamOffsets(Fleet fleet, StoredSpec stream, TopicDescription topic) {
  public static final Duration WATCH_PERIOD = Duration.ofSeconds(5);

  private static final Duration STOP_PATIENCE = Duration.ofMinutes(1);

  /** One partition: the next offset to read, and its end. */
  public record Place(long next, long end) {
    public long lag() {
      return Math.max(0, end - next);
    }
  }

  /** One for each topic that exists. */
  public static List<StreamOffsets> of(Fleet fleet, Collection<StoredSpec> streams) {
    ListMultimap<PipelineId, TopicDescription> topics = fleet.streamTopics().sources(streams);
    return streams.stream()
        .flatMap(
            stream ->
                topics.get(stream.id()).stream()
                    .map(topic -> new StreamOffsets(fleet, stream, topic)))
        .toList();
  }

  /** The places of streams that are on one cluster, at the cost of one. */
  public static Map<PipelineId, Map<TopicPartition, Place>> places(
      Fleet fleet, Collection<StoredSpec> streams) {
    List<StreamOffsets> topics = of(fleet, streams);
    Map<PipelineId, Map<TopicPartition, Place>> places = new HashMap<>();
    if (topics.isEmpty()) {
      return places;
    }
    Set<TopicPartition> partitions =
        topics.stream()
            .flatMap(each -> Broker.partitions(each.topic).stream())
            .collect(Collectors.toSet());
    Map<String, Checkpoint> checkpoints = fleet.checkpoints().refresh();

    Map<TopicPartition, Long> ends =
        topics.get(0).cluster().offsets(partitions, OffsetSpec.latest());
    for (StreamOffsets each : topics) {
      Map<Integer, Long> read = each.checkpointed(checkpoints);
      Map<TopicPartition, Place> own =
          places.computeIfAbsent(each.stream.id(), same -> new TreeMap<>(Broker.PARTITION_ORDER));
      for (TopicPartition partition : Broker.partitions(each.topic)) {
        own.put(
            partition,
            new Place(
                read.getOrDefault(partition.partition(), 0L), ends.getOrDefault(partition, 0L)));
      }
    }
    return places;
  }

  public static long lag(Map<TopicPartition, Place> places) {
    return places.values().stream().mapToLong(Place::lag).sum();
  }

  /** The next offset of each partition that has a checkpoint. */
  public Map<Integer, Long> checkpointed(Map<String, Checkpoint> checkpoints) {
    return Broker.partitions(topic).stream()
        .map(partition -> checkpoints.get(key(partition.partition())))
        .filter(Objects::nonNull)
        .collect(Collectors.toMap(Checkpoint::partition, Checkpoint::next));
  }

  public Positions positions(Map<Integer, Long> offsets) {
    return new Positions(topic.name(), topic.topicId().toString(), offsets);
  }

  /** Each partition's first offset, or its end. */
  public Map<Integer, Long> bounds(boolean earliest) {
    return cluster()
        .offsets(Broker.partitions(topic), earliest ? OffsetSpec.earliest() : OffsetSpec.latest())
        .entrySet()
        .stream()
        .collect(Collectors.toMap(each -> each.getKey().partition(), Map.Entry::getValue));
  }

  /**
   * Decides where a stream that is new to the fleet starts: after what deep storage already has of
   * it, or else where its spec says. The offsets are fixed now, so that all that is produced after
   * the reply is read, or is missed by name. A partition that has none starts at 0.
   */
  void seed(boolean fromEarliest) {
    if (!checkpointed(fleet.checkpoints().refreshFully()).isEmpty()
        || fleet.topicIdentities().leftAt(input()).isPresent()) {
      return;
    }
    Positions published =
        fleet
            .catalogs()
            .latest(
                stream.id().datasource(),
                catalog ->
                    catalog.positions().stream()
                        .filter(each -> each.topic().equals(topic.name()))
                        .findFirst()
                        .orElse(positions(Map.of())));
    if (!published.areOf(topic.topicId().toString())) {
      fleet.topicIdentities().restore(input(), published);
      return;
    }
    // The group can outlive the fleet's topics, and is then ahead of what was published.
    forgetGroupOffsets(Broker.partitions(topic));
    Map<Integer, Long> start =
        published.offsets().isEmpty() ? bounds(fromEarliest) : published.offsets();
    checkpoint(start);
    if (stream.relayed()) {
      // The writers note this for the fleet's own cluster, but reach no other.
      new FleetClient(fleet).propose(stream.id(), new CatalogUpdate.NoteStart(positions(start)));
    }
  }

  /**
   * Waits until the parsers have stopped reading these topics of a stream that has been suspended.
   */
  public static void awaitStop(Fleet fleet, Collection<StreamOffsets> topics) {
    Set<String> groups = topics.stream().map(StreamOffsets::group).collect(Collectors.toSet());
    Instant giveUp = Instant.now().plus(STOP_PATIENCE);
    // Each parser looks at the specs once a second, and may start reading until it has.
    do {
      if (Instant.now().isAfter(giveUp)) {
        throw new TimeoutException("the stream's readers have not stopped");
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(2));
    } while (!fleet.broker().members(groups).isEmpty());
  }

  /**
   * Moves a stream whose readers have stopped. In a topic that has taken the place of its own, the
   * other partitions go to 0.
   */
  public void moveTo(Map<Integer, Long> wanted) {
    Optional<Map<Integer, Long>> left = fleet.topicIdentities().leftAt(input());
    Map<Integer, Long> offsets = new HashMap<>();
    if (left.isPresent()) {
      topic.partitions().forEach(each -> offsets.put(each.partition(), 0L));
    }
    offsets.putAll(wanted);
    noteResets(
        left.orElseGet(() -> checkpointed(fleet.checkpoints().refreshFully())),
        offsets,
        left.isPresent());
    checkpoint(offsets);
    forgetGroupOffsets(
        offsets.keySet().stream()
            .map(number -> new TopicPartition(topic.name(), number))
            .collect(Collectors.toSet()));
    long epoch = -System.currentTimeMillis();
    offsets.forEach(
        (partition, offset) ->
            new FleetClient(fleet)
                .report(
                    new Report.Counted(
                        stream.id(),
                        Counts.NONE,
                        Findings.NONE,
                        new OffsetRange(
                            topic.name(),
                            topic.topicId().toString(),
                            partition,
                            offset,
                            offset,
                            epoch))));
    fleet.topicIdentities().accept(input());
  }

  /** Keeps up what tells the topics of these streams from later ones of the same names. */
  public static void watch(Fleet fleet, Predicate<StoredSpec> wanted) {
    List<StoredSpec> streams =
        fleet.specs().recent(WATCH_PERIOD).stream()
            .filter(each -> !each.id().isJob() && !each.terminated() && wanted.test(each))
            .filter(
                each ->
                    fleet.specs().compiles(each)
                        && fleet.specs().source(each) instanceof Source.Kafka)
            .toList();
    for (Collection<StoredSpec> ofCluster :
        Multimaps.index(streams, fleet.streamTopics()::cluster).asMap().values()) {
      try {
        of(fleet, ofCluster).forEach(each -> fleet.topicIdentities().watch(each.input()));
      } catch (KafkaException e) {
        // The stream's readers report a cluster that cannot be read.
        LoggerFactory.getLogger(StreamOffsets.class).debug("cannot look at a cluster's topics", e);
      }
    }
  }

  private TopicIdentities.Input input() {
    return new TopicIdentities.Input(stream.id().datasource(), cluster(), topic);
  }

  /** Rejects whose offsets are read again must not be replayed too. */
  private void noteResets(Map<Integer, Long> from, Map<Integer, Long> to, boolean newTopic) {
    long rejectsEnd =
        fleet
            .broker()
            .endOffset(
                new TopicPartition(fleet.topics().name(Topic.REJECTS), 0),
                IsolationLevel.READ_UNCOMMITTED);
    long now = System.currentTimeMillis();
    List<Reset> resets = new ArrayList<>();
    to.forEach(
        (partition, offset) ->
            resets.add(
                new Reset(
                    stream.id().datasource(),
                    topic.name(),
                    partition,
                    from.getOrDefault(partition, 0L),
                    offset,
                    newTopic,
                    rejectsEnd,
                    now)));
    fleet.resets().put(Maps.uniqueIndex(resets, Reset::key));
  }

  private Broker cluster() {
    return fleet.streamTopics().cluster(stream);
  }

  private void forgetGroupOffsets(Set<TopicPartition> partitions) {
    if (stream.relayed()) {
      return;
    }
    try {
      Broker.await(fleet.broker().admin().deleteConsumerGroupOffsets(group(), partitions).all());
    } catch (GroupIdNotFoundException e) {
      LoggerFactory.getLogger(StreamOffsets.class).debug("{} has never read", group());
    }
  }

  private void checkpoint(Map<Integer, Long> offsets) {
    long series = System.currentTimeMillis();
    Map<String, Checkpoint> records = new HashMap<>();
    offsets.forEach(
        (partition, offset) ->
            records.put(
                key(partition), new Checkpoint(topic.name(), partition, offset, offset, series)));
    fleet.checkpoints().put(records);
    if (stream.relayed()) {
      // Its parsers look only as far as the oldest open transaction.
      fleet.checkpoints().refreshFully();
    }
  }

  private String key(int partition) {
    return Checkpoint.key(
        Checkpoint.scope(stream.id().datasource(), topic.topicId()),
        new TopicPartition(topic.name(), partition));
  }

  private String group() {
    String datasource = stream.id().datasource();
    return fleet.settings().name()
        + "."
        + AppSpec.streamName(
            datasource, stream.relayed() ? fleet.topics().relay(datasource) : topic.name());
  }
}
