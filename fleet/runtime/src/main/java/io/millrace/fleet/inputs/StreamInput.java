package io.millrace.fleet.inputs;

import io.millrace.catalog.Positions;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.StreamSpec;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/** One of the topics whose offsets a stream goes by, as its cluster describes it now. */
public record StreamInput(StreamSpec stream, Broker cluster, TopicDescription topic) {
  /** The next offset of each partition that has a checkpoint. */
  public Map<Integer, Long> checkpointed(Map<String, Checkpoint> checkpoints) {
    return Broker.partitions(topic).stream()
        .map(partition -> checkpoints.get(checkpointKey(partition.partition())))
        .filter(Objects::nonNull)
        .collect(Collectors.toMap(Checkpoint::partition, Checkpoint::next));
  }

  public Positions positions(Map<Integer, Long> offsets) {
    return new Positions(topic.name(), topic.topicId().toString(), offsets);
  }

  /** Each partition's first offset, or its end. */
  public Map<Integer, Long> bounds(boolean earliest) {
    return cluster
        .offsets(Broker.partitions(topic), earliest ? OffsetSpec.earliest() : OffsetSpec.latest())
        .entrySet()
        .stream()
        .collect(Collectors.toMap(each -> each.getKey().partition(), Map.Entry::getValue));
  }

  public TopicIdentities.Input identity() {
    return new TopicIdentities.Input(stream.id().datasource(), cluster, topic);
  }

  public String checkpointKey(int partition) {
    return Checkpoint.key(
        Checkpoint.scope(stream.id().datasource(), topic.topicId()),
        new TopicPartition(topic.name(), partition));
  }
}
