package io.millrace.fleet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.Topic;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The latest value of each key of a compacted topic, which a thread keeps up to date. Unlike a
 * {@link Table}, asking costs nothing, and a change is known as soon as it commits.
 */
public final class FollowedTable<T> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedTable.class);
  private static final Duration LONG_POLL = Duration.ofSeconds(10);

  private static final int PUT_MILLIS = 4_000;

  private final Broker broker;
  private final Topics topics;
  private final Topic topic;
  private final Class<T> type;
  private final Map<String, T> values = new ConcurrentHashMap<>();
  private final List<BiConsumer<String, Optional<T>>> listeners = new CopyOnWriteArrayList<>();
  private final Thread thread = new Thread(this::follow, "millrace-table");
  private volatile @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private @Nullable Producer<byte[], byte[]> producer;
  private boolean closed;

  public FollowedTable(Broker broker, Topics topics, Topic topic, Class<T> type) {
    this.broker = broker;
    this.topics = topics;
    this.topic = topic;
    this.type = type;
    thread.setDaemon(true);
  }

  /** The first call reads what is there, and starts the thread. */
  public Map<String, T> values() {
    if (consumer == null) {
      start();
    }
    return Collections.unmodifiableMap(values);
  }

  /** Tells of each later change, on the table's thread. A deleted key has no value. */
  public void listen(BiConsumer<String, Optional<T>> listener) {
    listeners.add(listener);
  }

  /** Sets a key, or with null deletes it. */
  public void put(String key, @Nullable T value) {
    Broker.await(
        Broker.send(producer(), topics.name(topic), key, value == null ? null : Json.write(value)));
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
    if (consumer != null) {
      consumer.wakeup();
      Uninterruptibles.joinUninterruptibly(thread);
    }
  }

  /** What is put here is soon put again, so it is not worth a long wait. */
  private synchronized Producer<byte[], byte[]> producer() {
    if (producer == null) {
      producer =
          broker.newProducer(
              Map.of(
                  ProducerConfig.MAX_BLOCK_MS_CONFIG, PUT_MILLIS,
                  ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, PUT_MILLIS,
                  ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, PUT_MILLIS));
    }
    return producer;
  }

  private synchronized void start() {
    if (consumer != null || closed) {
      return;
    }
    KafkaConsumer<byte[], byte[]> reader =
        broker.newConsumer(
            Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest",
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                (int) LONG_POLL.toMillis()));
    try {
      reader.assign(
          IntStream.range(0, topics.partitions(topic))
              .mapToObj(number -> new TopicPartition(topics.name(topic), number))
              .toList());
      Map<TopicPartition, Long> ends = reader.endOffsets(reader.assignment());
      while (ends.entrySet().stream()
          .anyMatch(end -> reader.position(end.getKey()) < end.getValue())) {
        reader.poll(Duration.ofMillis(100)).forEach(this::apply);
      }
    } catch (RuntimeException e) {
      reader.close(CloseOptions.timeout(Duration.ZERO));
      throw e;
    }
    consumer = reader;
    thread.start();
  }

  private void follow() {
    KafkaConsumer<byte[], byte[]> reader = requireNonNull(consumer);
    while (true) {
      try {
        reader.poll(LONG_POLL).forEach(this::apply);
      } catch (WakeupException e) {
        reader.close(CloseOptions.timeout(Duration.ZERO));
        return;
      } catch (KafkaException e) {
        LOG.debug("cannot follow {}", topic, e);
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
      }
    }
  }

  private void apply(ConsumerRecord<byte[], byte[]> record) {
    try {
      String key = new String(record.key(), UTF_8);
      Optional<T> value = Optional.ofNullable(record.value()).map(json -> Json.read(json, type));
      values.compute(key, (same, old) -> value.orElse(null));
      listeners.forEach(listener -> listener.accept(key, value));
    } catch (RuntimeException e) {
      LOG.error("cannot read offset {} of {}", record.offset(), record.topic(), e);
    }
  }
}
