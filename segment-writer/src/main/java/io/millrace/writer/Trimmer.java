package io.millrace.writer;

import com.google.common.collect.Maps;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Topic;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/** Deletes what the work topics' readers no longer need. Nothing else ever expires from them. */
final class Trimmer implements Runnable, AutoCloseable {
  private final Fleet fleet;
  private final Set<String> workTopics;
  private final Map<TopicPartition, Long> trimmedTo = new HashMap<>();

  Trimmer(Fleet fleet) {
    this.fleet = fleet;
    workTopics =
        Arrays.stream(Topic.values())
            .filter(
                topic ->
                    topic.kind == Topic.Kind.SHARED_WORK || topic.kind == Topic.Kind.ORDERED_WORK)
            .map(fleet.topics()::name)
            .collect(Collectors.toSet());
  }

  @Override
  public synchronized void run() {
    Map<String, Checkpoint> checkpoints = Map.copyOf(fleet.checkpoints().refresh());
    Map<String, TopicDescription> ofDatasources =
        fleet
            .broker()
            .describe(
                checkpoints.values().stream()
                    .map(Checkpoint::topic)
                    .filter(fleet.topics()::isInboxOrRelay)
                    .collect(Collectors.toSet()));
    Map<TopicPartition, Long> keepFrom = new HashMap<>();
    checkpoints.forEach(
        (key, checkpoint) -> {
          TopicPartition partition = new TopicPartition(checkpoint.topic(), checkpoint.partition());
          // The checkpoints of a deleted inbox or relay say nothing of a new one of that name.
          TopicDescription topic = ofDatasources.get(checkpoint.topic());
          if (workTopics.contains(checkpoint.topic())
              || (topic != null && Checkpoint.isKeyOf(key, topic.topicId(), partition))) {
            keepFrom.merge(partition, checkpoint.keepFrom(), Math::min);
          }
        });
    keepFrom.entrySet().removeAll(trimmedTo.entrySet());
    if (!keepFrom.isEmpty()) {
      Broker.await(
          fleet
              .broker()
              .admin()
              .deleteRecords(Maps.transformValues(keepFrom, RecordsToDelete::beforeOffset))
              .all());
      trimmedTo.putAll(keepFrom);
    }
  }

  /** A short run may end before the timer has trimmed its data. */
  @Override
  public void close() {
    if (!fleet.isBrokerLost()) {
      run();
    }
  }
}
