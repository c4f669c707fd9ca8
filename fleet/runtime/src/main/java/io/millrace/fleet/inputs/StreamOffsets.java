package io.millrace.fleet.inputs;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.LoggerFactory;

/** Where streams are in their topics. */
public final class StreamOffsets {
  public static final Duration WATCH_PERIOD = Duration.ofSeconds(5);

  private final Specs specs;
  private final StreamTopics streamTopics;
  private final Table<Checkpoint> checkpoints;
  private final TopicIdentities identities;

  public StreamOffsets(
      Specs specs,
      StreamTopics streamTopics,
      Table<Checkpoint> checkpoints,
      TopicIdentities identities) {
    this.specs = specs;
    this.streamTopics = streamTopics;
    this.checkpoints = checkpoints;
    this.identities = identities;
  }

  /** One partition: the next offset to read, and its end. */
  public record Place(long next, long end) {
    public long lag() {
      return Math.max(0, end - next);
    }
  }

  /** One for each topic that exists. */
  public List<StreamInput> inputs(Collection<StreamSpec> streams) {
    ListMultimap<PipelineId, TopicDescription> topics = streamTopics.sources(streams);
    return streams.stream()
        .flatMap(
            stream ->
                topics.get(stream.id()).stream()
                    .map(topic -> new StreamInput(stream, streamTopics.cluster(stream), topic)))
        .toList();
  }

  /** The places of streams that are on one cluster, at the cost of one. */
  public Map<PipelineId, Map<TopicPartition, Place>> places(Collection<StreamSpec> streams) {
    List<StreamInput> topics = inputs(streams);
    Map<PipelineId, Map<TopicPartition, Place>> places = new HashMap<>();
    if (topics.isEmpty()) {
      return places;
    }
    Set<TopicPartition> partitions =
        topics.stream()
            .flatMap(each -> Broker.partitions(each.topic()).stream())
            .collect(Collectors.toSet());
    Map<String, Checkpoint> latest = checkpoints.refresh();

    Map<TopicPartition, Long> ends =
        topics.get(0).cluster().offsets(partitions, OffsetSpec.latest());
    for (StreamInput each : topics) {
      Map<Integer, Long> read = each.checkpointed(latest);
      Map<TopicPartition, Place> own =
          places.computeIfAbsent(each.stream().id(), same -> new TreeMap<>(Broker.PARTITION_ORDER));
      for (TopicPartition partition : Broker.partitions(each.topic())) {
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

  /** Keeps up what tells the topics of these streams from later ones of the same names. */
  public void watch(Predicate<StreamSpec> wanted) {
    List<StreamSpec> streams =
        Specs.streamsOf(specs.recent(WATCH_PERIOD)).stream()
            .filter(each -> !each.terminated() && wanted.test(each))
            .filter(each -> specs.compiles(each) && specs.source(each) instanceof Source.Kafka)
            .toList();
    for (Collection<StreamSpec> ofCluster :
        Multimaps.index(streams, streamTopics::cluster).asMap().values()) {
      try {
        inputs(ofCluster).forEach(each -> identities.watch(each.identity()));
      } catch (KafkaException e) {
        // The stream's readers report a cluster that cannot be read.
        LoggerFactory.getLogger(StreamOffsets.class).debug("cannot look at a cluster's topics", e);
      }
    }
  }
}
