package io.millrace.fleet.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.hash.Hashing;
import io.millrace.chunk.Provenance;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOConsumer;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Reads what earlier releases, which kept rejects only in a topic, wrote about them. */
public record OldTopics(Broker broker, String fleet) {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** A reject, with the offset and the time of its last record. */
  record OldReject(Reject reject, long offset, long time) {
    /** The same for each reject of one event. */
    long identity() {
      return Hashing.farmHashFingerprint64()
          .newHasher()
          .putUnencodedChars(reject.inputName())
          .putBytes(reject.bytes())
          .hash()
          .asLong();
    }
  }

  /**
   * A stream's partition was moved by hand.
   *
   * @param from where it had got to
   * @param newTopic whether {@code to} is an offset of another topic of the same name
   */
  record Reset(
      String datasource,
      String topic,
      int partition,
      long from,
      long to,
      boolean newTopic,
      long time) {}

  /** What the ledger had of a job that it has no longer: the intervals that it wrote or emptied. */
  record OldState(PipelineId id, @Nullable OldJob job) {}

  record OldJob(@Nullable Coverage coverage) {}

  record Coverage(List<Interval> intervals) {}

  /** Visits them in order, each with its parts joined. */
  void forEachReject(IOConsumer<OldReject> visitor) throws IOException {
    Map<String, ByteArrayOutputStream> begun = new HashMap<>();
    read(
        Topic.REJECTS.nameIn(fleet),
        record -> {
          Headers headers = record.headers();
          if (record.key().length == 0 || text(headers, Reject.IN_CATALOG) != null) {
            return;
          }
          PipelineId id = new PipelineId(new String(record.key(), UTF_8), text(headers, "job"));
          String event = id.key() + " " + text(headers, "origin");
          List<String> part =
              Splitter.on('/').splitToList(requireNonNullElse(text(headers, "part"), "1/1"));
          if (part.get(0).equals("1")) {
            begun.put(event, new ByteArrayOutputStream());
          }
          ByteArrayOutputStream soFar = begun.get(event);
          if (soFar != null) {
            soFar.writeBytes(record.value());
            if (part.get(0).equals(part.get(1))) {
              begun.remove(event);
              visitor.accept(
                  new OldReject(
                      reject(id, headers, soFar.toByteArray()),
                      record.offset(),
                      record.timestamp()));
            }
          }
        });
  }

  /** Oldest first. The first release recorded none. */
  List<Reset> resets() throws IOException {
    List<Reset> resets = new ArrayList<>();
    read(fleet + ".resets", record -> resets.add(Json.read(record.value(), Reset.class)));
    resets.sort(Comparator.comparingLong(Reset::time));
    return resets;
  }

  Map<PipelineId, List<Interval>> coverages() throws IOException {
    Map<PipelineId, List<Interval>> coverages = new HashMap<>();
    read(
        Topic.LEDGER.nameIn(fleet),
        record -> {
          OldState state = Json.read(record.value(), OldState.class);
          if (state.job != null && state.job.coverage != null) {
            coverages.put(state.id, state.job.coverage.intervals);
          }
        });
    return coverages;
  }

  private static Reject reject(PipelineId id, Headers headers, byte[] bytes) {
    String origin = requireNonNullElse(text(headers, "origin"), "");
    String reason = requireNonNullElse(text(headers, "reason"), "");
    String kind = text(headers, "kind");
    String known = text(headers, "provenance");
    Provenance provenance =
        known == null ? null : Json.read(known.getBytes(UTF_8), Provenance.class);
    // Records from before there were kinds have only their reason to tell a whole event by.
    if (kind == null
        && !reason.startsWith("a block of")
        && !reason.startsWith("the event is over")) {
      provenance = new Provenance(origin, null, null, null);
    }
    return new Reject(
        id,
        origin,
        requireNonNullElse(kind, "unknown"),
        text(headers, "field"),
        reason,
        provenance,
        null,
        1,
        bytes);
  }

  private static @Nullable String text(Headers headers, String name) {
    Header header = headers.lastHeader(name);
    return header == null ? null : new String(header.value(), UTF_8);
  }

  /** Visits the committed values of a topic, if it exists. It waits for open transactions. */
  private void read(String topic, IOConsumer<ConsumerRecord<byte[], byte[]>> visitor)
      throws IOException {
    TopicDescription found = broker.describe(List.of(topic)).get(topic);
    if (found == null) {
      return;
    }
    Map<TopicPartition, Long> ends =
        broker.offsets(
            Broker.partitions(found), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    try (KafkaConsumer<byte[], byte[]> consumer =
        broker.newConsumer(Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"))) {
      consumer.assign(ends.keySet());
      Stopwatch idle = Stopwatch.createStarted();
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        if (idle.elapsed().compareTo(PATIENCE) > 0) {
          throw new TimeoutException("cannot read " + topic + " to its end");
        }
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
          if (record.key() != null && record.value() != null) {
            visitor.accept(record);
          }
          idle.reset().start();
        }
      }
    }
  }
}
