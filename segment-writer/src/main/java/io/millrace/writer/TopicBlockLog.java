package io.millrace.writer;

import static java.util.Objects.requireNonNullElseGet;

import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Frame;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads staged blocks from their topic. Each of a few readers makes one pass at a time. */
final class TopicBlockLog implements BlockLog, AutoCloseable {
  private static final int READERS = 3;
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Broker broker;
  private final String topic;
  private final Clock clock;
  private final Semaphore turns = new Semaphore(READERS, true);
  private final Deque<KafkaConsumer<byte[], byte[]>> idle = new ConcurrentLinkedDeque<>();

  TopicBlockLog(Broker broker, String topic, Clock clock) {
    this.broker = broker;
    this.topic = topic;
    this.clock = clock;
  }

  @Override
  public void read(int partition, SortedSet<Long> offsets, BiConsumer<Long, ByteBuffer> blocks)
      throws IOException {
    turns.acquireUninterruptibly();
    try {
      KafkaConsumer<byte[], byte[]> consumer = requireNonNullElseGet(idle.poll(), this::connect);
      try {
        read(consumer, new TopicPartition(topic, partition), new TreeSet<>(offsets), blocks);
      } finally {
        idle.push(consumer);
      }
    } finally {
      turns.release();
    }
  }

  @Override
  public String name() {
    return topic;
  }

  @Override
  public void close() {
    idle.forEach(consumer -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
  }

  private KafkaConsumer<byte[], byte[]> connect() {
    return broker.newConsumer(
        Map.of(
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "earliest",
            ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
            4 << 20,
            // The next pass waits for the fetch that the last one left at the end of its partition.
            ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
            10));
  }

  private void read(
      KafkaConsumer<byte[], byte[]> consumer,
      TopicPartition partition,
      SortedSet<Long> wanted,
      BiConsumer<Long, ByteBuffer> blocks)
      throws IOException {
    consumer.assign(List.of(partition));
    consumer.seek(partition, wanted.first());
    Instant giveUp = clock.instant().plus(PATIENCE);
    while (!wanted.isEmpty()) {
      if (clock.instant().isAfter(giveUp)) {
        throw new IOException("cannot read staged blocks from " + partition);
      }
      if (consumer.position(partition) < wanted.first()) {
        consumer.seek(partition, wanted.first());
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (wanted.contains(record.offset())) {
          blocks.accept(record.offset(), Frame.decode(record.value()).payload());
        }
        giveUp = clock.instant().plus(PATIENCE);
      }
      // What the consumer has passed without returning was deleted by someone else.
      wanted.headSet(consumer.position(partition)).clear();
    }
  }
}
