package io.millrace.system.streams;

import static io.millrace.system.fixtures.Checkout.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.common.io.Closer;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.OpenSegment;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.LiveReplica;
import io.millrace.system.fixtures.Load;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Open epochs through every stage, with the test in the place of Druid. */
class OpenEpochsIT {
  private static final String GAUGES = "gauges";

  @TempDir private Path folder;
  private final Closer closer = Closer.create();
  private InProcessFleet fleet;
  private String topic;

  @BeforeEach
  void startFleet() {
    // An empty period is none, so that the defaults hold.
    fleet = new InProcessFleet(folder, Map.of("publish-period", ""));
    closer.register(fleet::close);
    topic = fleet.newTopic(2);
    fleet.startAll();
  }

  @AfterEach
  void stopAll() throws IOException {
    closer.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachIdBecomesOneFileAndASuccessorHasEveryRow(boolean rollup) throws IOException {
    LiveReplica first = replica();
    openStream(rollup, "");
    produce(Gauges.events(0, 1_000));
    eventually("the first rows").until(() -> first.liveEvents(GAUGES) == 1_000);
    if (rollup) {
      eventually("merged blocks")
          .until(() -> !fleet.fleet().realtimeServers().keepFrom().isEmpty());
    }
    produce(Gauges.events(1_000, 1_500));
    eventually("more rows").until(() -> first.liveEvents(GAUGES) == 1_500);
    Set<OpenSegment.Id> ids = first.ids(GAUGES);

    LiveReplica second = replica();
    first.stop();

    assertThat(second.ids(GAUGES)).hasSize(4).isEqualTo(ids);
    assertThat(second.liveEvents(GAUGES)).isEqualTo(1_500);
    assertThat(second.allEvents(GAUGES)).contains(1_500L);
    assertThat(fleet.catalog(GAUGES).served()).isEmpty();

    second.stop();

    Catalog catalog = fleet.catalog(GAUGES);
    assertThat(catalog.open().all()).isEmpty();
    assertThat(listedIds(catalog)).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(fleet.fleet().realtimeServers().alive()).isEmpty();
    fleet.published(GAUGES).assertHolds(LongStream.range(0, 1_500));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFullSegmentEndsTheEpochAndNoCountIsWrong(boolean rollup) throws IOException {
    LiveReplica replica = replica();
    openStream(rollup, "'maxRowsPerSegment':2000");

    List<Long> counts = new ArrayList<>();
    Load load = new Load(InProcessFleet.servers(), topic, 500, Gauges::event);
    try (load) {
      eventually("a full segment to be handed off")
          .until(
              () -> {
                long counted = replica.allEvents(GAUGES).orElse(-1L);
                counts.add(counted <= load.produced() ? counted : -1);
                return !Sets.difference(replica.everAnnounced(), replica.ids(GAUGES)).isEmpty();
              });
    }
    assertThat(counts).isSorted().doesNotContain(-1L);
    eventually("every row").until(() -> replica.allEvents(GAUGES).orElseThrow() == load.produced());
    eventually("ids for them")
        .until(
            () ->
                fleet.catalog(GAUGES).open().all().stream()
                    .allMatch(each -> replica.everAnnounced().containsAll(each.ids())));

    replica.stop();

    assertThat(listedIds(fleet.catalog(GAUGES)))
        .containsExactlyInAnyOrderElementsOf(replica.everAnnounced());
    fleet.published(GAUGES).assertHolds(LongStream.range(0, load.produced()));
  }

  @Test
  void rejectsDoNotWaitAndRowsOutliveTheirReplicas() throws IOException {
    LiveReplica killed = replica();
    openStream(true, "");
    produce(Gauges.events(0, 500));
    produce(List.of("{broken"));
    eventually("the reject").until(() -> fleet.catalog(GAUGES).rejects().files().size() == 1);
    assertThat(fleet.catalog(GAUGES).served()).isEmpty();
    assertThat(killed.liveEvents(GAUGES)).isEqualTo(500);
    Set<OpenSegment.Id> ids = killed.ids(GAUGES);

    killed.kill();

    fleet.awaitPublished(GAUGES, 501);
    assertThat(listedIds(fleet.catalog(GAUGES))).containsExactlyInAnyOrderElementsOf(ids);
    assertThat(openEpoch()).isEmpty();
    produce(Gauges.events(500, 600));
    fleet.awaitPublished(GAUGES, 601);

    LiveReplica returned = replica();
    eventually("an open epoch").until(() -> openEpoch().isPresent());
    produce(Gauges.events(600, 700));
    eventually("live rows").until(() -> returned.liveEvents(GAUGES) == 100);
    assertThat(returned.allEvents(GAUGES)).contains(700L);
  }

  @Test
  void followsASpecChangeARewindAndTheStreamsEnd() throws IOException {
    LiveReplica replica = replica();
    openStream(true, "");
    produce(Gauges.events(0, 100));
    eventually("the first rows").until(() -> replica.liveEvents(GAUGES) == 100);

    openStream(false, "");
    AtomicLong sent = new AtomicLong(100);
    eventually("segments of the new spec")
        .until(
            () -> {
              produce(Gauges.events(sent.get(), sent.addAndGet(10)));
              return fleet.catalog(GAUGES).open().all().stream()
                      .map(each -> each.key().layout())
                      .distinct()
                      .count()
                  == 2;
            });
    eventually("rows of both").until(() -> replica.liveEvents(GAUGES) == sent.get());

    fleet.reset(GAUGES, Map.of(0, 0L, 1, 0L));
    fleet.client().setState(stream(), StreamSpec.RUNNING);
    eventually("all rows again")
        .until(() -> replica.allEvents(GAUGES).orElseThrow() == 2 * sent.get());

    fleet.client().setState(stream(), StreamSpec.TERMINATED);
    fleet.awaitPublished(GAUGES, 2 * sent.get());
    eventually("the replica to let go").until(() -> replica.allEvents(GAUGES).isEmpty());
    assertThat(fleet.catalog(GAUGES).open().all()).isEmpty();
    assertThat(replica.ids(GAUGES)).isEmpty();
  }

  @Test
  void segmentsThatWereOpenWhenTheTopicsWereLostMakeWayForTheirRowsReadAgain() throws IOException {
    LiveReplica before = replica();
    openStream(false, "");
    produce(Gauges.events(0, 300));
    eventually("the rows").until(() -> before.liveEvents(GAUGES) == 300);
    before.kill();
    fleet.wipeTopics();

    fleet.startAll();
    LiveReplica after = replica();
    openStream(false, "");

    eventually("the rows again").until(() -> after.allEvents(GAUGES).orElseThrow() == 300);
    assertThat(after.liveEvents(GAUGES)).isLessThanOrEqualTo(300);
    fleet.fleet().streamPublisher().publish(GAUGES);
    eventually("no open segment").until(() -> after.ids(GAUGES).isEmpty());
    fleet.published(GAUGES).assertHolds(LongStream.range(0, 300));
  }

  @Test
  void missesNoLiveRowAmongTheBlocksOfAJobOrBehindAnUnreadableRecord() throws IOException {
    LiveReplica replica = replica();
    openStream(false, "");
    Path file = Files.write(folder.resolve("job.json"), Gauges.events(0, 2_000_000));
    fleet.produce(
        List.of(
            new ProducerRecord<>(fleet.fleet().topics().name(Topic.ROLLED_UP), new byte[] {7})));
    Load load = new Load(InProcessFleet.servers(), topic, 100, id -> Gauges.event(id * 7 + 1));
    try (load) {
      fleet.run(Gauges.batchSpec("bulk", file, false, false, ""));
    }

    eventually("every row").until(() -> replica.liveEvents(GAUGES) == load.produced());
    assertThat(replica.process().fleet().problems().current()).isEmpty();
  }

  private StreamSpec stream() {
    return fleet.fleet().specs().stream(GAUGES).orElseThrow();
  }

  private LiveReplica replica() {
    LiveReplica replica = new LiveReplica(fleet);
    closer.register(replica::close);
    eventually("the replica to be ready").until(replica.process().fleet().probes()::isReady);
    return replica;
  }

  private void openStream(boolean rollup, String tuning) {
    fleet.submitStream(Gauges.streamSpec(GAUGES, topic, InProcessFleet.servers(), rollup, tuning));
    eventually("an open epoch").until(() -> openEpoch().isPresent());
  }

  /** As the parser knows it. */
  private Optional<Long> openEpoch() {
    return Optional.ofNullable(fleet.fleet().liveStreams().values().get(GAUGES))
        .map(LiveStream::epoch);
  }

  private void produce(List<String> events) {
    Gauges.produce(InProcessFleet.servers(), topic, events);
  }

  private static List<OpenSegment.Id> listedIds(Catalog catalog) {
    return catalog.timeline().segments().stream()
        .map(
            each ->
                new OpenSegment.Id(
                    each.interval(), each.version(), each.partition(), each.corePartitions()))
        .toList();
  }
}
