package io.millrace.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.millrace.columns.Json;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.Topic;
import io.millrace.rollup.RollupService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.writer.WriterService;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the operations page tells an operator to rely on, or to do. */
class OperationsTest extends FleetFixture {
  private String topic;

  @BeforeEach
  void start() {
    topic = fleet.newTopic(1);
    fleet.submitStream(Gauges.streamSpec("gauges", topic, "", true, ""));
  }

  @Test
  void aReplicaWaitsWhileAnEarlierReleaseIsRunning() {
    try (InProcessFleet fleet = new InProcessFleet(folder)) {
      CompletableFuture<Void> upgraded;
      try (var earlier =
          fleet
              .fleet()
              .broker()
              .newConsumer(
                  Map.of(
                      "group.id",
                      fleet.fleet().settings().name() + ".writer",
                      "auto.offset.reset",
                      "latest"))) {
        earlier.subscribe(List.of(fleet.newTopic(1)));
        Checkout.eventually("it to join")
            .pollInSameThread()
            .until(
                () ->
                    earlier.poll(Duration.ofMillis(100)).isEmpty()
                        && !earlier.assignment().isEmpty());

        upgraded = CompletableFuture.runAsync(fleet::startAll);

        fleet.awaitProblem("waiting for the replicas of an earlier release");
        assertThat(upgraded).isNotDone();
      }
      assertThat(upgraded).succeedsWithin(Duration.ofMinutes(1));
    }
  }

  @Test
  void aDeadThreadFailsLiveness() throws Exception {
    fleet.startAll();
    ingest(0, 100);
    assertThat(fleet.fleet().probes().isAlive()).isTrue();
    fleet.restart();
    TopicPartition parsed = new TopicPartition(fleet.fleet().topics().name(Topic.PARSED), 0);
    fleet
        .admin()
        .alterConsumerGroupOffsets(
            named("rollup"), Map.of(parsed, new OffsetAndMetadata(1_000_000)))
        .all()
        .get();

    fleet.startAll();

    fleet.awaitProblem("ends before offset 1000000");
    Checkout.eventually("liveness to fail")
        .until(() -> !fleet.fleet().probes().isAlive() && !fleet.fleet().probes().isReady());
  }

  @Test
  void theWorkTopicsCanBeGivenMorePartitions() throws Exception {
    fleet.startAll();
    ingest(0, 1_000);
    fleet.restart();

    TopicPartition inbox = newInbox("weir", 2);
    List<String> work = Stream.of("raw", "splits", "parsed", "rolled-up").map(this::named).toList();
    fleet
        .admin()
        .createPartitions(Maps.toMap(work, any -> NewPartitions.increaseTo(5)))
        .all()
        .get();
    fleet
        .admin()
        .deleteTopics(
            List.of(named("rollup-parsed-changelog"), named("writer-rolled-up-changelog")))
        .all()
        .get();
    fleet.set("state-dir", folder.resolve("empty").toString());
    Checkout.eventually("the partitions")
        .until(
            () ->
                fleet.fleet().broker().describe(work).values().stream()
                    .allMatch(each -> each.partitions().size() == 5));
    fleet.startAll();

    ingest(1_000, 2_000);
    fleet.published("gauges").assertHolds(LongStream.range(0, 2_000));
    assertThat(
            new Delivery(null, null, new byte[1], Map.of(), 3)
                .toRecord(inbox.topic(), fleet.fleet().topics().partitions(inbox.topic())))
        .extracting(ProducerRecord::topic, ProducerRecord::partition)
        .containsExactly(inbox.topic(), 1);
  }

  @Test
  void anInboxIsTrimmedOnlyByItsOwnCheckpoints() {
    TopicPartition unread = newInbox("weir", 1);
    TopicPartition read = newInbox("sluice", 1);
    Broker broker = fleet.fleet().broker();
    checkpoint("weir", Uuid.randomUuid(), unread, 8);
    checkpoint("sluice", Uuid.randomUuid(), read, 2);
    checkpoint(
        "sluice", broker.describe(List.of(read.topic())).get(read.topic()).topicId(), read, 5);

    fleet.restart(new WriterService());

    Checkout.eventually("the inbox to be trimmed").until(() -> start(read) == 5);
    assertThat(start(unread)).isZero();
  }

  @Test
  void aStandbyKeepsACopyOfEachTaskAndTakesOver() throws Exception {
    fleet.set("standby-replicas", "1");
    fleet.startAll();
    Map<String, String> sameFleet =
        Map.of("name", fleet.fleet().settings().name(), "standby-replicas", "1");
    Path otherState = folder.resolve("other/state").resolve(named("rollup"));

    try (InProcessFleet other = new InProcessFleet(folder.resolve("other"), sameFleet)) {
      other.restart(new RollupService());
      Checkout.eventually("both tasks, active or standby")
          .until(
              () ->
                  Files.exists(otherState.resolve("0_0"))
                      && Files.exists(otherState.resolve("0_1")));
      ingest(0, 1_000);
    }
    ingest(1_000, 2_000);

    fleet.published("gauges").assertHolds(LongStream.range(0, 2_000));
  }

  /** Returns its first partition. */
  private TopicPartition newInbox(String datasource, int partitions) {
    String name = fleet.fleet().topics().inbox(datasource);
    InProcessFleet.createTopic(fleet.admin(), name, partitions);
    fleet.produce(Collections.nCopies(10, new ProducerRecord<>(name, 0, null, new byte[1])));
    return new TopicPartition(name, 0);
  }

  private void checkpoint(String datasource, Uuid topicId, TopicPartition partition, long next) {
    fleet
        .fleet()
        .broker()
        .send(
            named("checkpoints"),
            Map.of(
                Checkpoint.key(Checkpoint.scope(datasource, topicId), partition),
                Json.write(
                    new Checkpoint(partition.topic(), partition.partition(), next, next, 0))));
  }

  private long start(TopicPartition partition) {
    return fleet.fleet().broker().offsets(Set.of(partition), OffsetSpec.earliest()).get(partition);
  }

  private String named(String suffix) {
    return fleet.fleet().settings().name() + "." + suffix;
  }

  private void ingest(long from, long to) {
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(from, to));
    fleet.awaitPublished("gauges", to);
  }
}
