package io.millrace.system.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.fleet.inputs.TopicIdentities;
import io.millrace.fleet.kafka.Broker;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Events that a stream can no longer read stop it, and are named. */
class GapTest extends FleetFixture {
  private String topic;

  @BeforeEach
  void start() {
    topic = fleet.newTopic(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void retentionPassesAnIdleOrAddedPartition(int partition) {
    submit();
    Broker.await(fleet.admin().createPartitions(Map.of(topic, NewPartitions.increaseTo(2))).all());
    produce(partition, 0, 1_000);
    deleteBefore(partition, 600);

    fleet.startAll();

    fleet.awaitProblem(
        "offsets 0 to 599 of %s-%d were deleted before they were read (to go on, use `millrace supervisor reset gauges --offset %1$s:%2$d=600`)"
            .formatted(topic, partition));
    assertThat(fleet.client().ledger("gauges").orElseThrow().read()).isZero();
  }

  @Test
  void whatWasDeletedBeforeTheSpecCameIsNoGap() throws IOException {
    produce(0, 0, 100);
    deleteBefore(0, 60);
    submit();

    fleet.startAll();

    fleet.awaitPublished("gauges", 40);
    fleet.published("gauges").assertHolds(LongStream.range(60, 100));
  }

  @Test
  void aTopicThatIsCreatedAgainIsReadOnlyAfterAReset() throws IOException {
    fleet.startAll();
    submit();
    produce(0, 0, 10);
    fleet.awaitPublished("gauges", 10);
    fleet.suspend("gauges");
    produce(0, 10, 20);
    recreate();
    produce(0, 20, 50);

    submit();
    fleet.awaitProblem("created again; any events that it had from offset 10 of " + topic + "-0");
    assertThat(fleet.client().ledger("gauges").orElseThrow().read()).isEqualTo(10);

    fleet.reset("gauges", Map.of(0, 0L));
    submit();
    fleet.awaitPublished("gauges", 40);
    fleet
        .published("gauges")
        .assertHolds(LongStream.concat(LongStream.range(0, 10), LongStream.range(20, 50)));
  }

  /** The new topic is shorter than the old one, or has already grown past it. */
  @ParameterizedTest
  @ValueSource(ints = {3, 30})
  void aTopicWithoutAnIdIsKnownByItsRecords(int events) {
    TopicIdentities identities = fleet.fleet().topicIdentities();
    identities.requireSame(withoutId());
    produce(0, 0, 10);
    identities.watch(withoutId());
    produce(0, 10, 20);
    deleteBefore(0, 15);
    identities.requireSame(withoutId());
    identities.watch(withoutId());

    recreate();
    produce(0, 100, 100 + events);
    identities.watch(withoutId());

    assertThatThrownBy(() -> identities.requireSame(withoutId()))
        .hasMessageContaining("was deleted and created again");
    identities.accept(withoutId());
    assertThat(identities.leftAt(withoutId())).isEmpty();
  }

  private TopicIdentities.Input withoutId() {
    Broker broker = fleet.fleet().broker();
    TopicDescription found =
        Checkout.eventually("the topic")
            .until(() -> broker.describe(List.of(topic)).get(topic), Objects::nonNull);
    return new TopicIdentities.Input(
        "gauges", broker, new TopicDescription(topic, false, found.partitions()));
  }

  private void recreate() {
    Broker.await(fleet.admin().deleteTopics(List.of(topic)).all());
    Checkout.eventually("the topic to go")
        .until(() -> !fleet.admin().listTopics().names().get().contains(topic));
    InProcessFleet.createTopic(fleet.admin(), topic, 1);
  }

  private void submit() {
    fleet.submitStream(Gauges.streamSpec("gauges", topic, InProcessFleet.servers(), false, ""));
  }

  private void produce(int partition, long from, long to) {
    fleet.produce(
        Gauges.events(from, to).stream()
            .map(
                event ->
                    new ProducerRecord<byte[], byte[]>(
                        topic, partition, null, event.getBytes(UTF_8)))
            .toList());
  }

  private void deleteBefore(int partition, long offset) {
    Broker.await(
        fleet
            .admin()
            .deleteRecords(
                Map.of(new TopicPartition(topic, partition), RecordsToDelete.beforeOffset(offset)))
            .all());
  }
}
