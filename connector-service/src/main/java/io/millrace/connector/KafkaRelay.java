package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.inputs.TopicIdentities;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Gap;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Pack;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.streams.PollPacker;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.RetriableException;

/**
 * Copies this replica's share of a stream's partitions from another cluster, a poll to a record.
 *
 * <p>It keeps no position of its own, and joins no group there. It starts where the parsers have
 * got to, and they leave out what they already have.
 */
record KafkaRelay(
    TopicIdentities identities,
    FleetSettings settings,
    Broker broker,
    StreamTopics streamTopics,
    Table<Checkpoint> checkpoints,
    Specs specs,
    Topics topics,
    StreamSpec stream,
    Source.Kafka source,
    Replicas replicas)
    implements Feed {
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(3);
  private static final long MAX_UNPARSED_BYTES = 128 << 20;
  private static final int PACK_BYTES = 4 << 20;
  private static final int FETCH_BYTES = 8 << 20;

  /** What a record takes in a pack beside its key, value and headers, at most. */
  private static final int RECORD_OVERHEAD = 32;

  /** A pack that the parsers had not reached when last seen. */
  private record Sent(String checkpoint, long next, int bytes, Future<?> written) {}

  @Override
  public void run(Runnable working) throws InterruptedException {
    Collection<TopicDescription> found = describe();
    for (TopicDescription topic : found) {
      identities.requireSame(new TopicIdentities.Input(stream.id().datasource(), cluster(), topic));
    }
    Map<TopicPartition, Uuid> share = share(found);
    working.run();
    if (share.isEmpty()) {
      Thread.sleep(LOOK_AGAIN.toMillis());
      return;
    }
    KafkaConsumer<byte[], byte[]> consumer =
        cluster()
            .newConsumer(
                Map.of(
                    ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
                    FETCH_BYTES,
                    ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG,
                    FETCH_BYTES,
                    ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                    FETCH_BYTES / 64,
                    ConsumerConfig.FETCH_MIN_BYTES_CONFIG,
                    1 << 20,
                    ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                    (int) settings.commitInterval().toMillis() / 2));
    try (consumer;
        Producer<byte[], byte[]> producer = broker.newProducer(Map.of())) {
      new Copying(share, consumer, producer).run();
    } catch (OffsetOutOfRangeException e) {
      throw new IllegalStateException(
          Gap.of(cluster(), e.offsetOutOfRangePartitions(), Map.of())
              .ofStream(stream.id().datasource()));
    }
  }

  private Broker cluster() {
    return streamTopics.cluster(stream);
  }

  private Collection<TopicDescription> describe() {
    Collection<TopicDescription> found;
    try {
      found = streamTopics.sources(List.of(stream)).values();
    } catch (RetriableException e) {
      throw new IllegalStateException(source.servers() + " does not answer");
    }
    if (found.isEmpty()) {
      throw new IllegalStateException(StreamTopics.absence(source));
    }
    return found;
  }

  /** This replica's partitions, each with the id of its topic. */
  private Map<TopicPartition, Uuid> share(Collection<TopicDescription> found) {
    Replicas.Roster roster = replicas.roster();
    Map<TopicPartition, Uuid> share = new HashMap<>();
    for (TopicDescription topic : found) {
      Broker.partitions(topic).stream()
          .filter(partition -> roster.owns(stream.id().key() + partition))
          .forEach(partition -> share.put(partition, topic.topicId()));
    }
    return share;
  }

  /** Lasts until the share changes. */
  private final class Copying {
    private final Map<TopicPartition, Uuid> share;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Producer<byte[], byte[]> producer;
    private final PollPacker lags = new PollPacker(() -> false);
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final List<Sent> unparsed = new ArrayList<>();

    Copying(
        Map<TopicPartition, Uuid> share,
        KafkaConsumer<byte[], byte[]> consumer,
        Producer<byte[], byte[]> producer) {
      this.share = share;
      this.consumer = consumer;
      this.producer = producer;
    }

    void run() throws InterruptedException {
      Map<String, Checkpoint> parsed = checkpoints.refreshFully(stream.id().datasource());
      for (TopicPartition partition : share.keySet()) {
        Checkpoint at = parsed.get(checkpoint(partition));
        positions.put(partition, at == null ? 0 : at.next());
      }
      consumer.assign(share.keySet());
      positions.forEach(consumer::seek);
      do {
        for (Stopwatch since = Stopwatch.createStarted();
            since.elapsed().compareTo(LOOK_AGAIN) < 0; ) {
          if (isFarAhead()) {
            Thread.sleep(100);
            forgetParsed();
          } else {
            ConsumerRecords<byte[], byte[]> polled = consumer.poll(Duration.ofSeconds(1));
            polled.partitions().forEach(partition -> copy(partition, polled.records(partition)));
          }
        }
        forgetParsed();
      } while (share(describe()).equals(share));
    }

    private boolean isFarAhead() {
      return unparsed.stream().mapToLong(Sent::bytes).sum() > MAX_UNPARSED_BYTES;
    }

    /** Throws if a pack could not be written, since the parsers take nothing past a gap. */
    private void forgetParsed() {
      unparsed.stream().map(Sent::written).filter(Future::isDone).forEach(Broker::await);
      Map<String, Checkpoint> parsed = checkpoints.refresh();
      unparsed.removeIf(
          sent ->
              parsed.containsKey(sent.checkpoint)
                  && parsed.get(sent.checkpoint).next() >= sent.next);
    }

    private void copy(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
      Message.Packed.Lag lag =
          lags.classify(partition, consumer.currentLag(partition).orElse(0), records.size());
      boolean envelopes = specs.pipeline(stream).format().readsEnvelope();
      int from = 0;
      long bytes = 0;
      for (int at = 0; at < records.size(); at++) {
        long size = size(records.get(at), envelopes);
        if (at > from && bytes + size > PACK_BYTES) {
          send(
              partition,
              records.subList(from, at),
              lag == Message.Packed.Lag.JUST_CAUGHT_UP ? Message.Packed.Lag.BEHIND : lag,
              envelopes);
          from = at;
          bytes = 0;
        }
        bytes += size;
      }
      send(partition, records.subList(from, records.size()), lag, envelopes);
    }

    private void send(
        TopicPartition partition,
        List<ConsumerRecord<byte[], byte[]>> records,
        Message.Packed.Lag lag,
        boolean envelopes) {
      long next = records.get(records.size() - 1).offset() + 1;
      Message.Packed.Origin origin =
          new Message.Packed.Origin(
              partition.topic(),
              String.valueOf(share.get(partition)),
              partition.partition(),
              requireNonNull(positions.put(partition, next)));
      byte[] pack = Pack.encode(records, lag, origin, envelopes);
      if (pack.length > Frame.MAX_PAYLOAD_BYTES) {
        throw new IllegalStateException(
            "the record at %s@%d is over %d MiB; to go on, move the stream past it with resetOffsets"
                .formatted(partition, next - 1, Frame.MAX_BYTES >> 20));
      }
      // A partition's position is in the store of the task that its packs reach, so this must never
      // change.
      int target =
          Math.floorMod(
              partition.topic().hashCode() + partition.partition(),
              topics.partitions(topics.relay(stream.id().datasource())));
      unparsed.add(
          new Sent(
              checkpoint(partition),
              next,
              pack.length,
              producer.send(
                  new ProducerRecord<>(
                      topics.relay(stream.id().datasource()), target, null, pack))));
    }

    private String checkpoint(TopicPartition partition) {
      return Checkpoint.key(
          Checkpoint.scope(stream.id().datasource(), requireNonNull(share.get(partition))),
          partition);
    }
  }

  private static long size(ConsumerRecord<byte[], byte[]> record, boolean withEnvelope) {
    long size = (long) RECORD_OVERHEAD + Math.max(0, record.serializedValueSize());
    if (withEnvelope) {
      size += Math.max(0, record.serializedKeySize());
      for (var header : record.headers()) {
        size +=
            RECORD_OVERHEAD
                + 3L * header.key().length()
                + (header.value() == null ? 0 : header.value().length);
      }
    }
    return size;
  }
}
