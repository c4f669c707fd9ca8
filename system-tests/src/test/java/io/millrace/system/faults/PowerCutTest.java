package io.millrace.system.faults;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.EmbeddedBroker;
import io.millrace.fleet.kafka.Broker;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * The flight recorder notes each write and sync of the embedded broker. Its logs are then cut back
 * to what had been synced when the last acknowledgement came, and its indexes are thrown away.
 */
@Isolated("the flight recorder notes the writes of the whole JVM")
class PowerCutTest {
  private static final TopicPartition EVENTS = new TopicPartition("events", 0);

  @TempDir private Path folder;

  @Test
  void topicsEventsTransactionsAndOffsetsThatWereAcknowledgedSurvive() throws IOException {
    Path logs = folder.resolve("kafka");
    Path trace = folder.resolve("files.jfr");
    Instant cut;
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileWrite").withoutThreshold().withoutStackTrace();
      recording.enable("jdk.FileForce").withoutThreshold().withoutStackTrace();
      recording.start();
      try (EmbeddedBroker broker = new EmbeddedBroker(logs, 0)) {
        cut = write(broker.address());
        recording.stop();
      }
      recording.dump(trace);
    }
    cutBack(logs, syncedBytes(RecordingFile.readAllEvents(trace), cut));

    try (EmbeddedBroker broker = new EmbeddedBroker(logs, 0);
        Consumer<String, String> consumer = consumer(broker.address())) {
      assertThat(consumer.committed(Set.of(EVENTS)).get(EVENTS))
          .isEqualTo(new OffsetAndMetadata(1));
      consumer.assign(List.of(EVENTS));
      consumer.seekToBeginning(List.of(EVENTS));
      List<String> values = new ArrayList<>();
      Checkout.eventually("the events")
          .pollInSameThread()
          .untilAsserted(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(each -> values.add(each.value()));
                assertThat(values).containsExactly("plain", "committed");
              });
    }
  }

  /** Returns when the last of it was acknowledged. */
  private static Instant write(String servers) {
    Map<String, Object> plain = Map.of("bootstrap.servers", servers);
    try (Admin admin = Admin.create(plain);
        Consumer<String, String> consumer = consumer(servers);
        Producer<String, String> producer = producer(plain);
        Producer<String, String> stage =
            producer(Map.of("bootstrap.servers", servers, "transactional.id", "stage"))) {
      Broker.await(admin.createTopics(List.of(new NewTopic(EVENTS.topic(), 1, (short) 1))).all());
      Broker.await(producer.send(new ProducerRecord<>(EVENTS.topic(), "plain")));
      stage.initTransactions();
      stage.beginTransaction();
      Broker.await(stage.send(new ProducerRecord<>(EVENTS.topic(), "aborted")));
      stage.abortTransaction();
      stage.beginTransaction();
      Broker.await(stage.send(new ProducerRecord<>(EVENTS.topic(), "committed")));
      stage.sendOffsetsToTransaction(
          Map.of(EVENTS, new OffsetAndMetadata(1)), consumer.groupMetadata());
      stage.commitTransaction();
      return Instant.now();
    }
  }

  private static Map<String, Long> syncedBytes(List<RecordedEvent> events, Instant cut) {
    Map<String, Instant> lastSync = new HashMap<>();
    for (RecordedEvent event : events) {
      if (!event.hasField("bytesWritten") && event.getEndTime().isBefore(cut)) {
        lastSync.merge(
            event.getString("path"), event.getStartTime(), (a, b) -> a.isAfter(b) ? a : b);
      }
    }
    Map<String, Long> synced = new HashMap<>();
    for (RecordedEvent event : events) {
      String path = event.getString("path");
      if (event.hasField("bytesWritten")
          && !event.getEndTime().isAfter(lastSync.getOrDefault(path, Instant.MIN))) {
        synced.merge(path, event.getLong("bytesWritten"), Long::sum);
      }
    }
    return synced;
  }

  private static void cutBack(Path logs, Map<String, Long> synced) throws IOException {
    try (Stream<Path> files = Files.walk(logs)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = file.toString();
        if (name.endsWith(".log")) {
          try (FileChannel log = FileChannel.open(file, WRITE)) {
            log.truncate(synced.getOrDefault(name, 0L));
          }
        } else if (name.matches(".*(index|\\.snapshot|-checkpoint|_cleanshutdown)")) {
          Files.delete(file);
        }
      }
    }
  }

  private static Producer<String, String> producer(Map<String, Object> config) {
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  private static Consumer<String, String> consumer(String servers) {
    return new KafkaConsumer<>(
        Map.of(
            "bootstrap.servers", servers,
            "group.id", "stage",
            "enable.auto.commit", "false",
            "isolation.level", "read_committed"),
        new StringDeserializer(),
        new StringDeserializer());
  }
}
