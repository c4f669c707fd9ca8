package io.millrace.fleet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.Topic;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The latest value of each key of a compacted topic. It reads only when asked to. */
public final class Table<T> implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Broker broker;
  private final Topics topics;
  private final Topic topic;
  private final Function<byte[], T> decoder;
  private final Map<String, T> values = new ConcurrentHashMap<>();
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private volatile long refreshedAt = System.nanoTime() - Duration.ofDays(1).toNanos();

  public Table(Broker broker, Topics topics, Topic topic, Function<byte[], T> decoder) {
    this.broker = broker;
    this.topics = topics;
    this.topic = topic;
    this.decoder = decoder;
  }

  /** The values as of the last refresh. */
  public Map<String, T> values() {
    return Collections.unmodifiableMap(values);
  }

  /** Reads each partition up to its oldest open transaction. */
  public Map<String, T> refresh() {
    long began = System.nanoTime();
    read(partitions(), IsolationLevel.READ_COMMITTED);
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
    return read(partitions(), IsolationLevel.READ_UNCOMMITTED);
  }

  /** The same for only the partition of one key, or datasource. */
  public Map<String, T> refreshFully(String key) {
    int partition = Topic.partitionOf(key, topics.partitions(topic));
    return read(
        Set.of(new TopicPartition(topics.name(topic), partition)), IsolationLevel.READ_UNCOMMITTED);
  }

  /** Sets keys, and returns once a refresh would show them. */
  public void put(Map<String, ? extends T> changes) {
    broker.send(topics.name(topic), Maps.transformValues(changes, Json::write));
  }

  @Override
  public synchronized void close() {
    if (consumer != null) {
      consumer.close();
    }
  }

  private Set<TopicPartition> partitions() {
    return IntStream.range(0, topics.partitions(topic))
        .mapToObj(number -> new TopicPartition(topics.name(topic), number))
        .collect(Collectors.toSet());
  }

  private Map<String, T> read(Set<TopicPartition> partitions, IsolationLevel upTo) {
    Map<TopicPartition, Long> ends =
        Maps.filterValues(broker.offsets(partitions, OffsetSpec.latest(), upTo), end -> end > 0);
    Stopwatch waited = Stopwatch.createStarted();
    while (!ends.isEmpty() && !pollTowards(ends)) {
      if (waited.elapsed().compareTo(PATIENCE) > 0) {
        throw new TimeoutException("cannot read " + topics.name(topic) + " to its end");
      }
    }
    return values();
  }

  /** Returns whether it was there already. */
  private synchronized boolean pollTowards(Map<TopicPartition, Long> ends) {
    if (consumer == null) {
      consumer = broker.newConsumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
      consumer.assign(partitions());
    }
    KafkaConsumer<byte[], byte[]> reader = consumer;
    if (ends.entrySet().stream()
        .allMatch(end -> reader.position(end.getKey(), PATIENCE) >= end.getValue())) {
      return true;
    }
    Map<String, byte[]> latest = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : reader.poll(POLL)) {
      String key = new String(record.key(), UTF_8);
      // A key that was moved to another partition has left its deletion behind.
      if (record.partition() == Topic.partitionOf(key, topics.partitions(topic))) {
        latest.put(key, record.value());
      }
    }
    latest.forEach(this::apply);
    return false;
  }

  private void apply(String key, byte @Nullable [] value) {
    try {
      values.compute(key, (same, old) -> value == null ? null : decoder.apply(value));
    } catch (IllegalArgumentException e) {
      // The consumer has passed the whole poll, so the other keys must not be lost with this one.
      LoggerFactory.getLogger(Table.class).error("cannot read {} in {}", key, topics.name(topic));
    }
  }
}
