package io.millrace.system.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.parser.ParserService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.FleetFixture;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Published;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamTest extends FleetFixture {
  private String topic;

  @BeforeEach
  void start() {
    topic = fleet.newTopic(1);
  }

  @Test
  void aBadEventIsKeptWithItsOriginAndReasonAndTheStreamGoesOn() throws IOException {
    fleet.startAll();
    submit(true, "");

    produce(List.of(Gauges.event(0), "{\"ts\":\"soon\",\"site\":\"weir\"}", Gauges.event(1)));

    assertThat(fleet.awaitPublished("gauges", 3))
        .extracting(Ledger::stored, Ledger::rejected)
        .containsExactly(2L, 1L);
    fleet.published("gauges").assertHolds(LongStream.range(0, 2));
    ConsumerRecord<byte[], byte[]> reject = fleet.read(Topic.REJECTS, 1).get(0);
    assertThat(reject.key()).asString(UTF_8).isEqualTo("gauges");
    assertThat(reject.value()).asString(UTF_8).isEqualTo("{\"ts\":\"soon\",\"site\":\"weir\"}");
    assertThat(reject.headers().lastHeader("origin").value())
        .asString(UTF_8)
        .isEqualTo(topic + "-0@1");
    assertThat(reject.headers().lastHeader("reason").value())
        .asString(UTF_8)
        .contains("soon", "not a timestamp");
  }

  @Test
  void aBacklogIsWrittenAsFullSegmentsAndItsTopicIsTrimmed() throws IOException {
    produce(Gauges.events(0, 400_000));
    fleet.set("publish-period", "PT5S");
    fleet.startAll();

    submit(false, "'maxRowsPerSegment':260000");

    fleet.awaitPublished("gauges", 400_000);
    Published published = fleet.published("gauges");
    published.assertHolds(LongStream.range(0, 400_000));
    long inFirstHour =
        LongStream.range(0, 400_000)
            .filter(
                id ->
                    (Gauges.time(id) - Gauges.START) / 3_600_000.0 >= 0
                        && Gauges.time(id) < Gauges.START + 3_600_000)
            .count();
    assertThat(
            published.files().stream()
                .filter(file -> file.interval().start() == Gauges.START)
                .map(SegmentFile::rows))
        .containsExactlyInAnyOrder(260_000, (int) inFirstHour - 260_000);
    String work = fleet.fleet().topics().name(Topic.ROLLED_UP);
    Checkout.eventually("trimming")
        .until(
            () ->
                fleet
                    .fleet()
                    .broker()
                    .offsets(
                        Set.of(new TopicPartition(work, 0), new TopicPartition(work, 1)),
                        OffsetSpec.earliest())
                    .values()
                    .stream()
                    .allMatch(start -> start > 0));
  }

  @Test
  void byDefaultItStartsAtTheEndOfTheTopicAsOfItsSubmission() throws IOException {
    produce(Gauges.events(0, 10));
    fleet.submitStream(spec(false, "").replace("\"useEarliestOffset\":true,", ""));
    produce(Gauges.events(10, 20));

    fleet.startAll();

    fleet.awaitPublished("gauges", 10);
    fleet.published("gauges").assertHolds(LongStream.range(10, 20));
  }

  @Test
  void itResumesExactlyAfterKafkaForgetsEveryGroup() throws Exception {
    fleet.startAll();
    submit(true, "");
    produce(Gauges.events(0, 100));
    fleet.awaitPublished("gauges", 100);
    fleet.restart();
    String prefix = fleet.fleet().settings().name() + ".";
    List<String> groups =
        fleet.admin().listGroups().all().get().stream()
            .map(GroupListing::groupId)
            .filter(id -> id.startsWith(prefix))
            .toList();
    assertThat(groups).hasSizeGreaterThan(5);
    fleet.admin().deleteConsumerGroups(groups).all().get();

    produce(Gauges.events(100, 200));
    fleet.startAll();

    assertThat(fleet.awaitPublished("gauges", 200).read()).isEqualTo(200);
    fleet.published("gauges").assertHolds(LongStream.range(0, 200));
  }

  @Test
  void itStopsAtAGapAndSaysWhatIsMissing() throws Exception {
    fleet.startAll();
    submit(true, "");
    produce(Gauges.events(0, 10));
    fleet.awaitPublished("gauges", 10);
    fleet.restart();
    produce(Gauges.events(10, 30));
    fleet
        .admin()
        .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(20)))
        .all()
        .get();

    fleet.startAll();

    fleet.awaitProblem("offsets 10 to 19 of " + topic + "-0 were deleted before they were read");
    assertThat(fleet.awaitPublished("gauges", 10).read()).isEqualTo(10);
    Checkout.eventually("the other datasources to be unaffected")
        .until(fleet.fleet().probes()::isReady);
  }

  @Test
  void itWaitsForItsTopicAndFollowsNewPartitionsAndANewSpec() throws Exception {
    topic = "later" + System.nanoTime();
    fleet.startAll();
    submit(true, "");
    fleet.awaitProblem("waiting for topic " + topic);
    produce(Gauges.events(0, 50));
    fleet.awaitPublished("gauges", 50);

    submit(false, "");
    // The parser would otherwise notice the new spec only at its next look, up to a second later.
    fleet.fleet().specs().refresh();
    fleet.admin().createPartitions(Map.of(topic, NewPartitions.increaseTo(3))).all().get();
    Checkout.eventually("the partitions")
        .until(
            () ->
                fleet.fleet().broker().describe(List.of(topic)).get(topic).partitions().size()
                    == 3);
    produce(Gauges.events(50, 100));

    fleet.awaitPublished("gauges", 100);
    Published published = fleet.published("gauges");
    assertThat(published.ids())
        .containsExactlyInAnyOrderElementsOf(LongStream.range(50, 100).boxed().toList());
    published.assertHolds(LongStream.range(0, 100));
  }

  @Test
  void itWaitsWhileDeepStorageFails() throws IOException {
    Path obstacle = Files.createFile(fleet.deepStorage());
    assertThatThrownBy(() -> submit(true, ""))
        .as("it cannot know what was published before")
        .isInstanceOf(UncheckedIOException.class);
    Files.delete(obstacle);
    submit(true, "");
    Files.createFile(obstacle);
    fleet.startAll();
    produce(Gauges.events(0, 100));

    fleet.awaitProblem("segment building of ");
    assertThat(fleet.awaitLedger("gauges", ledger -> ledger.read() == 100).inFlight())
        .isEqualTo(100);
    Files.delete(obstacle);

    fleet.awaitPublished("gauges", 100);
    fleet.published("gauges").assertHolds(LongStream.range(0, 100));
  }

  @Test
  void itPausesWhileTheDiskIsNearlyFull() throws IOException {
    fleet.set("min-free-disk-mib", String.valueOf(Long.MAX_VALUE));
    fleet.startAll();
    fleet.awaitProblem("MiB free; paused");
    submit(true, "");
    produce(Gauges.events(0, 100));
    Checkout.eventually("nothing to be stored")
        .during(Duration.ofSeconds(5))
        .until(() -> fleet.client().ledger("gauges").orElseThrow().stored() == 0);

    fleet.set("min-free-disk-mib", "1");
    fleet.startAll();

    fleet.awaitPublished("gauges", 100);
    fleet.published("gauges").assertHolds(LongStream.range(0, 100));
  }

  @Test
  void aClusterThatDoesNotAnswerIsRefusedAndAnotherNameForItsOwnIsNotRelayed() {
    String alias = InProcessFleet.servers().replace("127.0.0.1", "localhost");
    String withSecret =
        Gauges.streamSpec("gauges", topic, alias, true, "")
            .replace("\"bootstrap", "\"ssl.key.password\":\"hunter2\",\"bootstrap");
    StreamSpec own = (StreamSpec) fleet.fleet().specs().get(fleet.submitStream(withSecret).id());
    assertThat(own.relayed()).isFalse();
    assertThat(own.spec()).doesNotContain("hunter2");

    String spec =
        Gauges.streamSpec("elsewhere", topic, "127.0.0.1:" + Checkout.freePort(), true, "");
    assertThatThrownBy(() -> fleet.submitStream(spec))
        .hasMessageContaining("it does not answer. To read the fleet's own cluster");
    assertThat(fleet.client().ledger("elsewhere")).isEmpty();
  }

  @Test
  void theLedgerShowsABlockThatWasDropped() throws Exception {
    fleet.restart(new ParserService(), new WriterService());
    submit(true, "");
    produce(Gauges.events(0, 1_000));
    assertThat(fleet.awaitLedger("gauges", ledger -> ledger.read() == 1_000).lost()).isZero();
    ConsumerRecord<byte[], byte[]> victim = fleet.read(Topic.PARSED, 1).get(0);
    long dropped = ((Message.Run) Frame.decode(victim.value()).message()).events();

    TopicPartition partition = new TopicPartition(victim.topic(), victim.partition());
    String group = fleet.fleet().settings().name() + ".rollup";
    fleet
        .admin()
        .alterConsumerGroupOffsets(
            group, Map.of(partition, new OffsetAndMetadata(victim.offset() + 1)))
        .all()
        .get();
    fleet.startAll();

    Ledger ledger = fleet.awaitPublished("gauges", 1_000);
    assertThat(ledger.lost()).isPositive().isEqualTo(dropped);
    assertThat(ledger.stored()).isEqualTo(1_000 - dropped);
    fleet.awaitProblem("events are not accounted for");
  }

  @Test
  void aDamagedBlockIsSetAsideAndItsNeighboursAreStored() throws Exception {
    fleet.restart(new ParserService(), new WriterService());
    submit(true, "");
    produce(Gauges.events(0, 100));
    ConsumerRecord<byte[], byte[]> good = fleet.read(Topic.PARSED, 1).get(0);
    byte[] damaged =
        Frame.encode(Frame.decode(good.value()).message(), "not a block".getBytes(UTF_8));
    try (var producer =
        new KafkaProducer<>(
            fleet.fleet().broker().clientConfig(),
            new ByteArraySerializer(),
            new ByteArraySerializer())) {
      producer.send(new ProducerRecord<>(good.topic(), good.partition(), null, damaged)).get();
      producer
          .send(new ProducerRecord<>(good.topic(), good.partition(), null, "stray".getBytes(UTF_8)))
          .get();
    }

    fleet.startAll();

    fleet.awaitLedger("gauges", ledger -> ledger.stored() == 100);
    fleet.published("gauges").assertHolds(LongStream.range(0, 100));
    fleet.awaitProblem("cannot be merged");
    assertThat(fleet.read(Topic.REJECTS, 2))
        .extracting(reject -> new String(reject.value(), UTF_8))
        .containsExactly("stray", "not a block");
  }

  private String spec(boolean rollup, String tuning) {
    return Gauges.streamSpec("gauges", topic, InProcessFleet.servers(), rollup, tuning);
  }

  private void submit(boolean rollup, String tuning) {
    fleet.submitStream(spec(rollup, tuning));
  }

  private void produce(List<String> lines) {
    Gauges.produce(InProcessFleet.servers(), topic, lines);
  }
}
