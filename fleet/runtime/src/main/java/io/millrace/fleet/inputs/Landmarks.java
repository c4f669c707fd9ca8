package io.millrace.fleet.inputs;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.hash.Hashing;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Identity.Landmark;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Knows a topic by its records, for a broker that gives its topics no ids. */
record Landmarks(Broker cluster, TopicDescription topic) {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** A record at the end of each partition that has one. */
  Map<Integer, Landmark> latest() {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      Map<TopicPartition, Long> starts = consumer.beginningOffsets(Broker.partitions(topic));
      Map<Integer, Landmark> found = new HashMap<>();
      consumer
          .endOffsets(starts.keySet())
          .forEach(
              (partition, end) ->
                  // The last offset may be a transaction's marker.
                  first(
                          consumer,
                          partition,
                          Math.max(starts.getOrDefault(partition, 0L), end - 2),
                          end)
                      .ifPresent(landmark -> found.put(partition.partition(), landmark)));
      return found;
    }
  }

  /** Whether this may be the topic that they were seen in. One that was deleted proves nothing. */
  boolean agreeWith(Map<Integer, Landmark> seen) {
    try (KafkaConsumer<byte[], byte[]> consumer = consumer()) {
      Map<TopicPartition, Long> starts = consumer.beginningOffsets(Broker.partitions(topic));
      Map<TopicPartition, Long> ends = consumer.endOffsets(starts.keySet());
      for (Map.Entry<Integer, Landmark> each : seen.entrySet()) {
        TopicPartition partition = new TopicPartition(topic.name(), each.getKey());
        Landmark then = each.getValue();
        if (ends.getOrDefault(partition, 0L) <= then.offset()
            || (starts.getOrDefault(partition, 0L) <= then.offset()
                && !first(consumer, partition, then.offset(), then.offset() + 1)
                    .orElse(then)
                    .equals(then))) {
          return false;
        }
      }
      return true;
    }
  }

  private KafkaConsumer<byte[], byte[]> consumer() {
    return cluster.newConsumer(
        Map.of(
            ConsumerConfig.ISOLATION_LEVEL_CONFIG,
            "read_uncommitted",
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
            1,
            ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
            1,
            ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
            (int) PATIENCE.toMillis()));
  }

  private static Optional<Landmark> first(
      KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long from, long before) {
    consumer.assign(List.of(partition));
    consumer.seek(partition, from);
    Stopwatch waited = Stopwatch.createStarted();
    while (consumer.position(partition) < before) {
      if (waited.elapsed().compareTo(PATIENCE) > 0) {
        throw new TimeoutException("cannot read " + partition);
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (record.offset() < before) {
          return Optional.of(new Landmark(record.offset(), fingerprint(record)));
        }
      }
    }
    return Optional.empty();
  }

  private static long fingerprint(ConsumerRecord<byte[], byte[]> record) {
    return Hashing.farmHashFingerprint64()
        .newHasher()
        .putLong(record.timestamp())
        .putBytes(requireNonNullElse(record.key(), new byte[0]))
        .putBytes(requireNonNullElse(record.value(), new byte[0]))
        .hash()
        .asLong();
  }
}
