package io.millrace.fleet.rejects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.Topic;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads the committed rejects in a range of the topic, with the parts of each joined. */
public final class RejectLog implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicPartition partition;
  private final @Nullable String datasource;
  private final long before;
  private final Deque<ConsumerRecord<byte[], byte[]>> polled = new ArrayDeque<>();

  /** The parts so far of large events. Other replicas' records may lie between them. */
  private final Map<String, ByteArrayOutputStream> begun = new HashMap<>();

  private long lastOffset = -1;
  private long lastTime;

  /** With no datasource, it reads the rejects of all. */
  public RejectLog(Fleet fleet, @Nullable String datasource, long from, long before) {
    this.datasource = datasource;
    this.before = before;
    partition = partition(fleet);
    consumer =
        fleet.broker().newConsumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"));
    consumer.assign(List.of(partition));
    consumer.seek(partition, from);
  }

  /** The offset before which every reject is committed. */
  public static long end(Fleet fleet) {
    return fleet.broker().endOffset(partition(fleet), IsolationLevel.READ_COMMITTED);
  }

  /** The next reject, or null at the end. */
  public @Nullable Reject next() {
    for (ConsumerRecord<byte[], byte[]> record = nextRecord();
        record != null;
        record = nextRecord()) {
      if (record.key() == null
          || record.value() == null
          || (datasource != null && !datasource.equals(new String(record.key(), UTF_8)))) {
        continue;
      }
      lastOffset = record.offset();
      lastTime = record.timestamp();
      String part = Reject.text(record.headers(), "part");
      byte[] bytes =
          part == null ? record.value() : joined(record, Splitter.on('/').splitToList(part));
      if (bytes != null) {
        return Reject.read(record, bytes);
      }
    }
    return null;
  }

  /** The offset of the last record of the reject that was just returned. */
  public long offset() {
    return lastOffset;
  }

  /** When that record was written. */
  public long time() {
    return lastTime;
  }

  /** Whether reading could start again after that offset, and miss no part of a later reject. */
  public boolean isBetweenEvents() {
    return begun.isEmpty();
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  private byte @Nullable [] joined(
      ConsumerRecord<byte[], byte[]> record, List<String> partOfCount) {
    String event =
        Reject.text(record.headers(), "job")
            + " "
            + new String(record.key(), UTF_8)
            + " "
            + Reject.text(record.headers(), "origin");
    if (partOfCount.get(0).equals("1")) {
      begun.put(event, new ByteArrayOutputStream());
    }
    ByteArrayOutputStream soFar = begun.get(event);
    if (soFar == null) {
      return null;
    }
    soFar.writeBytes(record.value());
    return partOfCount.get(0).equals(partOfCount.get(1)) && begun.remove(event) != null
        ? soFar.toByteArray()
        : null;
  }

  private @Nullable ConsumerRecord<byte[], byte[]> nextRecord() {
    Instant giveUp = Instant.now().plus(PATIENCE);
    while (polled.isEmpty() && consumer.position(partition) < before) {
      if (Instant.now().isAfter(giveUp)) {
        throw new TimeoutException("cannot read " + partition.topic());
      }
      consumer.poll(POLL).forEach(polled::add);
    }
    ConsumerRecord<byte[], byte[]> record = polled.poll();
    return record == null || record.offset() >= before ? null : record;
  }

  private static TopicPartition partition(Fleet fleet) {
    return new TopicPartition(fleet.topics().name(Topic.REJECTS), 0);
  }
}
