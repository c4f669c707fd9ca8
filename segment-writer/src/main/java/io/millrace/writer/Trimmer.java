package io.millrace.writer;

import com.google.common.collect.Maps;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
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
  private final Broker broker;
  private final Topics topics;
  private final Table<Checkpoint> table;
  private final RealtimeServers realtime;
  private final BrokerHealth health;
  private final Set<String> workTopics;
  private final Map<TopicPartition, Long> trimmedTo = new HashMap<>();

  Trimmer(
      Broker broker,
      Topics topics,
      Table<Checkpoint> table,
      RealtimeServers realtime,
      BrokerHealth health) {
    this.realtime = realtime;
    this.broker = broker;
    this.topics = topics;
    this.table = table;
    this.health = health;
    workTopics =
        Arrays.stream(Topic.values())
            .filter(topic -> topic.kind == Topic.Kind.SHARED_WORK)
            .map(topics::name)
            .collect(Collectors.toSet());
  }

  @Override
  public synchronized void run() {
    Map<String, Checkpoint> checkpoints = Map.copyOf(table.refresh());
    Map<String, TopicDescription> ofDatasources =
        broker.describe(
            checkpoints.values().stream()
                .map(Checkpoint::topic)
                .filter(topics::isInboxOrRelay)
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
    realtime
        .keepFrom()
        .forEach(
            (number, offset) ->
                keepFrom.computeIfPresent(
                    new TopicPartition(topics.name(Topic.ROLLED_UP), number),
                    (same, needed) -> Math.min(needed, offset)));
    keepFrom.entrySet().removeAll(trimmedTo.entrySet());
    if (!keepFrom.isEmpty()) {
      Broker.await(
          broker
              .admin()
              .deleteRecords(Maps.transformValues(keepFrom, RecordsToDelete::beforeOffset))
              .all());
      trimmedTo.putAll(keepFrom);
    }
  }

  /** A short run may end before the timer has trimmed its data. */
  @Override
  public void close() {
    if (!health.isLost()) {
      run();
    }
  }
}
