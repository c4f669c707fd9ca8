package io.millrace.fleet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The latest value of each key of a compacted topic. It reads only when asked to. */
public final class Table<T> implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Broker broker;
  private final TopicPartition partition;
  private final Function<byte[], T> decoder;
  private final Map<String, T> values = new ConcurrentHashMap<>();
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private volatile long refreshedAt = System.nanoTime() - Duration.ofDays(1).toNanos();

  public Table(Broker broker, String topic, Function<byte[], T> decoder) {
    this.broker = broker;
    this.decoder = decoder;
    partition = new TopicPartition(topic, 0);
  }

  /** The values as of the last refresh. */
  public Map<String, T> values() {
    return Collections.unmodifiableMap(values);
  }

  /** Reads up to the oldest open transaction. */
  public Map<String, T> refresh() {
    long began = System.nanoTime();
    readTo(broker.endOffset(partition, IsolationLevel.READ_COMMITTED));
    refreshedAt = began;
    return values();
  }

  /**
   * For timers that share a table: it asks the broker only if no one has for most of their period.
   */
  public Map<String, T> recent(Duration period) {
    return System.nanoTime() - refreshedAt < period.toNanos() * 9 / 10 ? values() : refresh();
  }

  /** Waits for open transactions to end, so that no committed value can be hidden behind one. */
  public Map<String, T> refreshFully() {
    return readTo(broker.endOffset(partition, IsolationLevel.READ_UNCOMMITTED));
  }

  /** Sets keys, and returns once a refresh would show them. */
  public void put(Map<String, ? extends T> changes) {
    broker.send(partition.topic(), Maps.transformValues(changes, Json::write));
  }

  @Override
  public synchronized void close() {
    if (consumer != null) {
      consumer.close();
    }
  }

  private synchronized Map<String, T> readTo(long end) {
    if (end == 0) {
      return values();
    }
    if (consumer == null) {
      consumer = broker.newConsumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
      consumer.assign(List.of(partition));
    }
    Map<String, byte[]> latest = new HashMap<>();
    try {
      Instant giveUp = Instant.now().plus(PATIENCE);
      while (consumer.position(partition, PATIENCE) < end) {
        if (Instant.now().isAfter(giveUp)) {
          throw new TimeoutException("cannot read " + partition.topic() + " to its end");
        }
        consumer
            .poll(POLL)
            .forEach(record -> latest.put(new String(record.key(), UTF_8), record.value()));
      }
    } finally {
      latest.forEach(
          (key, value) ->
              values.compute(key, (same, old) -> value == null ? null : decoder.apply(value)));
    }
    return values();
  }
}
