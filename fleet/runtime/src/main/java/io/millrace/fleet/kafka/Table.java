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
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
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

  /** A fetch waits this long at the broker for a change. */
  private static final Duration LONG_POLL = Duration.ofSeconds(25);

  /** Less than a group takes to give up a member, so that one that is cut off knows it by then. */
  private static final Duration SILENCE_TRUSTED = Duration.ofSeconds(6);

  private final Broker broker;
  private final Topics topics;
  private final Topic topic;
  private final Function<byte[], T> decoder;
  private final Map<String, T> values = new ConcurrentHashMap<>();
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private volatile long refreshedAt = System.nanoTime() - Duration.ofDays(1).toNanos();
  private volatile long checkedAt = refreshedAt;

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
    checkedAt = began;
    return values();
  }

  /**
   * For timers: the values are about a period old at most. While nothing changes the broker is
   * seldom asked, since a fetch that waits there tells when something does.
   */
  public Map<String, T> recent(Duration period) {
    long now = System.nanoTime();
    long age = now - checkedAt;
    if (age < period.toNanos() * 9 / 10) {
      return values();
    }
    if (age < period.toNanos() * 2 && now - refreshedAt < SILENCE_TRUSTED.toNanos() && isSilent()) {
      checkedAt = now;
      return values();
    }
    refresh();
    // This leaves a fetch waiting.
    var unused = isSilent();
    return values();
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
      consumer.close(CloseOptions.timeout(Duration.ZERO));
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
    KafkaConsumer<byte[], byte[]> reader = consumer();
    if (ends.entrySet().stream()
        .allMatch(end -> reader.position(end.getKey(), PATIENCE) >= end.getValue())) {
      return true;
    }
    poll(POLL);
    return false;
  }

  /** The first poll may only take in a fetch that has timed out, and the second then sends one. */
  private synchronized boolean isSilent() {
    return IntStream.range(0, 2).noneMatch(attempt -> poll(Duration.ZERO));
  }

  private synchronized KafkaConsumer<byte[], byte[]> consumer() {
    if (consumer == null) {
      consumer =
          broker.newConsumer(
              Map.of(
                  ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                  "earliest",
                  ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                  (int) LONG_POLL.toMillis()));
      consumer.assign(partitions());
    }
    return consumer;
  }

  /** Returns whether it has got further. */
  private synchronized boolean poll(Duration wait) {
    ConsumerRecords<byte[], byte[]> polled = consumer().poll(wait);
    Map<String, byte[]> latest = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : polled) {
      String key = new String(record.key(), UTF_8);
      // A key that was moved to another partition has left its deletion behind.
      if (record.partition() == Topic.partitionOf(key, topics.partitions(topic))) {
        latest.put(key, record.value());
      }
    }
    latest.forEach(this::apply);
    return !polled.nextOffsets().isEmpty();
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
