package io.millrace.realtime.share;

import static io.millrace.realtime.hold.Weir.NAME;
import static io.millrace.realtime.hold.Weir.open;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.RowStore;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.testing.SetClock;
import io.millrace.realtime.follow.LiveBlock;
import io.millrace.realtime.hold.CatalogView;
import io.millrace.realtime.hold.Holding;
import io.millrace.realtime.hold.Weir;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class KeeperTest {
  private static final String OTHER = "other";

  private final SetClock clock = new SetClock();
  private final Weir weir = new Weir(clock);
  private final List<LiveBlock> topic = new ArrayList<>();
  private final List<TestReplica> replicas = new ArrayList<>();
  private final Map<String, Keeper.Outcome> outcomes = new HashMap<>();
  private final Set<String> live = Sets.newHashSet(NAME);
  private boolean storageFails;
  private RowStore store;
  private OpenSegment.Id id;

  @BeforeEach
  void openSegment(@TempDir Path folder) {
    store = new RowStore(folder, 1 << 20);
    id = weir.allot(1);
    topic.add(weir.direct(open(1), 0L, 1L));
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void claimsADatasourceOnlyWhenItHasCaughtUpAndDruidHasItsIds() {
    live.add(OTHER);
    TestReplica replica = join("a");
    replica.catchesUp = false;
    replica.fetched = false;
    seconds(3);
    assertThat(outcome(replica).caughtUp()).isFalse();
    assertThat(replica.ids()).isEmpty();

    replica.catchesUp = true;
    seconds(1);
    assertThat(outcome(replica).caughtUp()).isTrue();
    assertThat(replica.ids()).containsExactly(id);
    assertThat(claims(replica)).isEmpty();

    replica.fetched = true;
    seconds(1);
    assertThat(claims(replica))
        .isEqualTo(
            Map.of(NAME, new RealtimeServer.Held(1, 2), OTHER, new RealtimeServer.Held(0, 0)));
    assertThat(outcome(replica).heartbeat().keepFrom()).isEqualTo(Map.of(0, 0L));
  }

  @Test
  void theLastReplicaIsNeededUntilHandOff() {
    TestReplica replica = join("a");
    seconds(3);
    replica.leaving = true;
    weir.publish(open(1), 0, 2);
    seconds(30);
    assertThat(outcome(replica).heartbeat().leaving()).isTrue();
    assertThat(outcome(replica).needed()).isTrue();
    assertThat(replica.ids()).containsExactly(id);

    weir.handOff(1);
    seconds(1);

    assertThat(outcome(replica).needed()).isFalse();
    assertThat(replica.ids()).isEmpty();
  }

  @Test
  void aTerminatedStreamIsTakenInAndHeldForAsLongAsItHasOpenSegments() {
    live.clear();
    TestReplica replica = join("a");
    seconds(3);
    assertThat(replica.ids()).containsExactly(id);

    weir.publish(open(1), 0, 2);
    weir.handOff(1);
    seconds(1);
    assertThat(claims(replica)).isEmpty();
    assertThat(rows(replica)).containsExactly(0L, 1L);

    seconds(Holding.LINGER.toSeconds() + 2);
    assertThat(replica.holdings.summaries()).isEmpty();
  }

  @Test
  void aStuckReplicaClaimsNothingAndServesOnlyWhatNoOtherDoes() {
    TestReplica stuck = join("a");
    seconds(3);
    stuck.behind = Duration.ofMinutes(1);
    seconds(1);
    assertThat(claims(stuck)).isEmpty();
    assertThat(stuck.ids()).containsExactly(id);

    join("b");
    seconds(4);
    assertThat(stuck.ids()).isEmpty();

    stuck.behind = Duration.ZERO;
    seconds(1);
    assertThat(claims(stuck)).containsOnlyKeys(NAME);
  }

  @Test
  void storageThatHangsHurtsOnlyItsDatasource() {
    live.add(OTHER);
    TestReplica replica = join("a");
    replica.hanging.add(OTHER);

    seconds(12);

    assertThat(claims(replica)).containsOnlyKeys(NAME);
    assertThat(outcome(replica).caughtUp()).isTrue();
    assertThat(replica.problems.current())
        .isEqualTo(Map.of("live rows of other", "deep storage does not answer; waiting for it"));
  }

  @Test
  void failingStorageEndsAClaimOnlyOnceACommitIsMissed() {
    TestReplica replica = join("a");
    seconds(3);
    storageFails = true;
    seconds(90);
    assertThat(replica.problems.current().values())
        .containsExactly("cannot read the catalog: no storage; waiting to try again");
    assertThat(claims(replica)).containsOnlyKeys(NAME);

    OpenSegment.Id next = weir.allot(2);
    seconds(12);
    assertThat(claims(replica)).isEmpty();
    assertThat(replica.ids()).containsExactly(id);

    storageFails = false;
    seconds(16);
    assertThat(replica.ids()).containsExactlyInAnyOrder(id, next);
    assertThat(claims(replica)).containsOnlyKeys(NAME);
    assertThat(replica.problems.current()).isEmpty();
  }

  @Test
  void aDamagedBlockEndsTheClaimOfItsDatasourceUntilItIsHistory() {
    live.add(OTHER);
    TestReplica replica = join("a");
    seconds(3);
    topic.add(
        new LiveBlock(
            Hop.ROLLED_UP,
            0,
            1,
            weir.direct(open(1), 2L).run(),
            ByteBuffer.wrap(new byte[] {9, 9, 9})));
    seconds(20);
    assertThat(claims(replica)).containsOnlyKeys(OTHER);
    assertThat(replica.ids()).isEmpty();
    assertThat(replica.problems.current().get("live rows of readings"))
        .startsWith("cannot hold them");

    weir.publish(open(1), 0, 3);
    weir.handOff(1);
    seconds(60);

    assertThat(claims(replica)).containsOnlyKeys(NAME, OTHER);
    assertThat(replica.problems.current()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void someReplicaHasEveryRowThroughAnyScalingAndInTheEndTwoHaveEachDatasource(int seed) {
    Random random = new Random(seed);
    IntStream.range(0, 5).forEach(number -> live.add(OTHER + number));
    join("first");
    seconds(3);
    for (long event = 2; event < 40; event++) {
      TestReplica some = replicas.get(random.nextInt(replicas.size()));
      switch (random.nextInt(5)) {
        case 0 -> join("replica" + random.nextLong()).catchesUp = false;
        case 1 -> some.leaving = true;
        default -> some.catchesUp = true;
      }
      topic.add(weir.direct(open(1), event));
      seconds(1);

      List<Long> all = LongStream.rangeClosed(0, event).boxed().toList();
      assertThat(replicas)
          .filteredOn(replica -> replica.ids().contains(id))
          .isNotEmpty()
          .allSatisfy(replica -> assertThat(rows(replica)).isEqualTo(all));
    }
    List.of("x", "y", "z").forEach(this::join);
    replicas.forEach(replica -> replica.catchesUp = true);
    seconds(Holding.LINGER.toSeconds() + 10);

    assertThat(replicas).noneMatch(replica -> replica.leaving);
    for (String datasource : live) {
      assertThat(replicas)
          .filteredOn(replica -> claims(replica).containsKey(datasource))
          .hasSize(2);
      assertThat(replicas)
          .filteredOn(replica -> replica.holdings.summaries().containsKey(datasource))
          .hasSize(2);
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, 10);
  }

  private TestReplica join(String name) {
    TestReplica replica = new TestReplica(name, topic, this::catalog, store, clock);
    replicas.add(replica);
    return replica;
  }

  private CatalogView catalog(String datasource) {
    if (storageFails) {
      throw new UncheckedIOException(new IOException("no storage"));
    }
    return (datasource.equals(NAME) ? weir : new Weir(clock)).view();
  }

  /** All replicas step at once, so each goes by the others' heartbeats of a second ago. */
  private void seconds(long count) {
    for (long second = 0; second < count; second++) {
      clock.advance(Duration.ofSeconds(1));
      Map<String, RealtimeServer> alive =
          Map.copyOf(Maps.transformValues(outcomes, Keeper.Outcome::heartbeat));
      for (TestReplica replica : List.copyOf(replicas)) {
        Keeper.Outcome outcome = replica.step(live, Map.of(NAME, weir.view().commit()), alive);
        outcomes.put(replica.name(), outcome);
        if (replica.leaving && !outcome.needed() && replicas.size() > 1) {
          replicas.remove(replica);
          outcomes.remove(replica.name());
        }
      }
    }
  }

  private Keeper.Outcome outcome(TestReplica replica) {
    return outcomes.get(replica.name());
  }

  private Map<String, RealtimeServer.Held> claims(TestReplica replica) {
    return outcome(replica).heartbeat().datasources();
  }

  private List<Long> rows(TestReplica replica) {
    return Weir.events(replica.holdings.snapshots(NAME, id::equals).values());
  }
}
