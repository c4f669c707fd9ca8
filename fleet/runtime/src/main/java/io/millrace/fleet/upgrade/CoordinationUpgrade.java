package io.millrace.fleet.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Divides coordination by datasource. Up to format 2 of the topics, one task had all of it, and
 * commits waited in a topic of their own.
 *
 * <p>One transaction moves that task's state and unread records to their partitions. Starting it
 * fences any other replica's, and it leaves marks in the topic of commits, which is deleted last.
 */
public final class CoordinationUpgrade {
  private static final String BEGUN = "dividing";
  private static final String DONE = "divided";
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Broker broker;
  private final String fleet;
  private final String commits;
  private final String blocks;
  private final String reports;
  private final String changelog;
  private final String ledger;
  private final String checkpoints;

  public CoordinationUpgrade(Broker broker, String fleet) {
    this.broker = broker;
    this.fleet = fleet;
    commits = fleet + ".catalog";
    blocks = Topic.ROLLED_UP.nameIn(fleet);
    reports = Topic.REPORTS.nameIn(fleet);
    changelog = fleet + ".writer-reports-changelog";
    ledger = Topic.LEDGER.nameIn(fleet);
    checkpoints = Topic.CHECKPOINTS.nameIn(fleet);
  }

  /** No replica of an earlier release may be running. It does nothing a second time. */
  public void run() {
    if (broker.describe(List.of(commits)).isEmpty()) {
      return;
    }
    try (Producer<byte[], byte[]> producer =
        broker.newProducer(
            Map.of(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                fleet + ".upgrade",
                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                (int) Duration.ofMinutes(10).toMillis()))) {
      producer.initTransactions();
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      read(commits, 0, records::add);
      Map<String, Integer> counts =
          Maps.transformValues(
              broker.describe(List.of(reports, changelog, ledger, checkpoints, blocks)),
              topic -> topic.partitions().size());
      if (!hasMark(records, BEGUN) && counts.getOrDefault(reports, 0) != 1) {
        // It was made after the division, by a pod of an earlier release or by a user.
        return;
      }
      if (!hasMark(records, DONE)) {
        divide(producer, counts, records);
      }
    }
    Broker.await(broker.admin().deleteTopics(List.of(commits)).all());
  }

  private void divide(
      Producer<byte[], byte[]> producer,
      Map<String, Integer> counts,
      List<ConsumerRecord<byte[], byte[]>> waitingCommits) {
    int partitions = requireNonNull(counts.get(blocks));
    Move move = new Move(producer, partitions);
    producer.beginTransaction();
    move.send(commits, 0, BEGUN, new byte[0]);
    producer.commitTransaction();
    Map<String, NewPartitions> grown =
        Maps.transformValues(
            Maps.filterValues(counts, count -> count < partitions),
            count -> NewPartitions.increaseTo(partitions));
    Broker.await(broker.admin().createPartitions(grown).all());
    producer.beginTransaction();
    move.all(counts.containsKey(changelog), waitingCommits);
    producer.commitTransaction();
  }

  private static boolean hasMark(List<ConsumerRecord<byte[], byte[]>> records, String mark) {
    return records.stream().anyMatch(record -> Arrays.equals(record.key(), mark.getBytes(UTF_8)));
  }

  /** Visits the committed records of a topic's first partition, and returns its end. */
  private long read(String topic, long from, Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
    TopicPartition first = new TopicPartition(topic, 0);
    long end = broker.endOffset(first, IsolationLevel.READ_UNCOMMITTED);
    try (KafkaConsumer<byte[], byte[]> consumer =
        broker.newConsumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"))) {
      consumer.assign(List.of(first));
      consumer.seek(first, from);
      for (Stopwatch waited = Stopwatch.createStarted(); consumer.position(first) < end; ) {
        if (waited.elapsed().compareTo(PATIENCE) > 0) {
          throw new TimeoutException("cannot read " + topic + " to its end");
        }
        consumer.poll(Duration.ofMillis(100)).forEach(visitor);
      }
      return consumer.position(first);
    }
  }

  private Map<String, byte[]> latest(String table) {
    Map<String, byte[]> values = new HashMap<>();
    read(
        table,
        0,
        record -> values.compute(new String(record.key(), UTF_8), (key, old) -> record.value()));
    return values;
  }

  /** The transaction. */
  private final class Move {
    private final Producer<byte[], byte[]> producer;
    private final int partitions;

    Move(Producer<byte[], byte[]> producer, int partitions) {
      this.producer = producer;
      this.partitions = partitions;
    }

    /** Each topic is read before it is written, since reading waits for open transactions. */
    void all(boolean hasState, List<ConsumerRecord<byte[], byte[]>> waitingCommits) {
      Map<String, byte[]> positions = latest(checkpoints);
      TopicPartition first = new TopicPartition(reports, 0);
      String coordinator = Checkpoint.key("writer", first);
      String publisher = Checkpoint.key("publisher", new TopicPartition(commits, 0));
      List<ConsumerRecord<byte[], byte[]>> unread = new ArrayList<>();
      long end = read(reports, next(positions.get(coordinator)), unread::add);
      long published = next(positions.remove(publisher));

      waitingCommits.stream()
          .filter(record -> record.key() == null && record.offset() >= published)
          .forEach(this::passOn);
      unread.forEach(this::passOn);
      producer.sendOffsetsToTransaction(
          Map.of(first, new OffsetAndMetadata(end)), new ConsumerGroupMetadata(fleet + ".writer"));
      positions.put(coordinator, Json.write(new Checkpoint(reports, 0, end, end, 0)));
      send(checkpoints, 0, publisher, null);
      positions.forEach((key, value) -> move(checkpoints, key, key, value));
      latest(ledger).forEach((key, value) -> move(ledger, key, key, value));
      if (hasState) {
        // A key of the state is the name of a store, and then a datasource.
        latest(changelog)
            .forEach(
                (key, value) -> move(changelog, StringUtils.substringAfter(key, "/"), key, value));
      }
      send(commits, 0, DONE, new byte[0]);
    }

    /** The rest is asked for again or, like an abandoned upload, swept up later. */
    private void passOn(ConsumerRecord<byte[], byte[]> record) {
      Message message;
      try {
        message = Frame.decode(record.value()).message();
      } catch (IllegalArgumentException notOurs) {
        send(reports, 0, "", record.value());
        return;
      }
      if (message instanceof Message.Commit commit) {
        send(reports, Topic.slotOf(commit.datasource()), "", record.value());
      } else if (message instanceof Report report && !(report instanceof Report.Retired)) {
        send(reports, Topic.slotOf(report.id().key()), "", record.value());
      }
    }

    private void move(String table, String owner, String key, byte[] value) {
      send(table, 0, key, null);
      send(table, Topic.slotOf(owner), key, value);
    }

    private void send(String topic, long slot, String key, byte @Nullable [] value) {
      // A failure fails the commit.
      var unused =
          producer.send(
              new ProducerRecord<>(
                  topic, Math.floorMod(slot, partitions), key.getBytes(UTF_8), value));
    }

    private static long next(byte @Nullable [] checkpoint) {
      return checkpoint == null ? 0 : Json.read(checkpoint, Checkpoint.class).next();
    }
  }
}
