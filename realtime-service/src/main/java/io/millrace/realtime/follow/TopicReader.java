package io.millrace.realtime.follow;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.stage.Problems;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reader of all partitions of the two topics of blocks. It is in no consumer group. */
final class TopicReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Hop> partitions = new HashMap<>();
  private final Clock clock;

  /**
   * What reading up to some offsets came to.
   *
   * @param bulkBytes those of the records that are no live blocks
   * @param skipped whether records were trimmed before they were read. What the roll-up made of
   *     them may then lie beyond those offsets
   */
  record Pass(long bytes, long bulkBytes, boolean skipped) {}

  /** A fetch that finds nothing waits for so long, and holds up the next request. */
  TopicReader(Broker broker, Topics topics, Duration fetchWait, Clock clock) {
    this.clock = clock;
    for (Hop hop : List.of(Hop.PARSED, Hop.ROLLED_UP)) {
      for (int number = 0; number < topics.partitions(hop.topic); number++) {
        partitions.put(new TopicPartition(topics.name(hop.topic), number), hop);
      }
    }
    consumer =
        broker.newConsumer(
            Map.of(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                (int) fetchWait.toMillis(),
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                (int) PATIENCE.toMillis(),
                ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
                8 << 20,
                ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                4 << 20));
    consumer.assign(partitions.keySet());
    consumer.seekToBeginning(partitions.keySet());
  }

  Map<TopicPartition, Long> positions() {
    return Maps.toMap(partitions.keySet(), consumer::position);
  }

  void seek(Map<TopicPartition, Long> positions) {
    positions.forEach(consumer::seek);
  }

  /** Where each partition ends, or its oldest open transaction begins. */
  Map<TopicPartition, Long> ends() {
    return consumer.endOffsets(partitions.keySet());
  }

  /**
   * Throws {@link KafkaException} if it gets no further for a while. It can then be asked again.
   */
  Pass readTo(Map<TopicPartition, Long> ends, BiConsumer<TopicPartition, LiveBlock> blocks) {
    long bytes = 0;
    long bulkBytes = 0;
    boolean skipped = false;
    Instant giveUp = clock.instant().plus(PATIENCE);
    while (pauseAllBut(shortOf(ends))) {
      if (clock.instant().isAfter(giveUp)) {
        throw new TimeoutException(
            "cannot read " + shortOf(ends).iterator().next() + " to its end");
      }
      try {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
          TopicPartition partition = new TopicPartition(record.topic(), record.partition());
          Optional<LiveBlock> live = live(partition, record);
          live.ifPresent(block -> blocks.accept(partition, block));
          bulkBytes += live.isPresent() ? 0 : record.serializedValueSize();
          bytes += record.serializedValueSize();
          giveUp = clock.instant().plus(PATIENCE);
        }
      } catch (OffsetOutOfRangeException e) {
        consumer.seekToBeginning(e.partitions());
        skipped = true;
      }
    }
    return new Pass(bytes, bulkBytes, skipped);
  }

  @Override
  public void close() {
    // An interrupted thread could not close it.
    boolean interrupted = Thread.interrupted();
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private Set<TopicPartition> shortOf(Map<TopicPartition, Long> ends) {
    return Set.copyOf(
        Maps.filterEntries(ends, end -> consumer.position(end.getKey()) < end.getValue()).keySet());
  }

  /** A backlog in one partition must not be read on while another is awaited. */
  private boolean pauseAllBut(Set<TopicPartition> wanted) {
    consumer.pause(Sets.difference(partitions.keySet(), wanted));
    consumer.resume(wanted);
    return !wanted.isEmpty();
  }

  /** A record with no header is of no datasource. The stage that it is for tells of it. */
  private Optional<LiveBlock> live(
      TopicPartition partition, ConsumerRecord<byte[], byte[]> record) {
    try {
      Frame frame = Frame.decode(record.value());
      return frame.message() instanceof Message.Run run && run.live() != null
          ? Optional.of(
              new LiveBlock(
                  requireNonNull(partitions.get(partition)),
                  record.partition(),
                  record.offset(),
                  run,
                  frame.payload()))
          : Optional.empty();
    } catch (IllegalArgumentException e) {
      LOG.warn("skipping offset {} of {}: {}", record.offset(), partition, Problems.describe(e));
      return Optional.empty();
    }
  }
}
