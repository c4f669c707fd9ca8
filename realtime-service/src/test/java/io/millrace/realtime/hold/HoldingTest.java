package io.millrace.realtime.hold;

import static io.millrace.realtime.hold.Weir.open;
import static io.millrace.realtime.hold.Weir.periodic;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.RowStore;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.testing.SetClock;
import io.millrace.realtime.follow.LiveBlock;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HoldingTest {
  private final SetClock clock = new SetClock();
  private final Weir weir = new Weir(clock);
  private RowStore store;

  @BeforeEach
  void openStore(@TempDir Path folder) {
    store = new RowStore(folder, 1 << 20);
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void answersNothingUntilItHasCaughtUp() {
    OpenSegment.Id id = weir.allot(1);
    Holding holding = new Holding(Weir.NAME, weir.view(), store, clock, () -> {});
    holding.take(weir.direct(open(1), 0L));
    assertThat(holding.ids()).isEmpty();
    assertThat(holding.snapshots(any -> true)).isEmpty();
    assertThat(holding.after(1, List.of())).isEmpty();

    holding.caughtUp();

    assertThat(holding.ids()).containsOnlyKeys(id);
    assertThat(under(holding, id)).containsExactly(0L);
  }

  @Test
  void keepsRowsWhoseIdIsStillToComeAndAnnouncesAnIdWhoseRowsAre() {
    Holding holding = caughtUp();
    holding.take(weir.direct(open(1), 0L, 1L));
    linger(holding);
    assertThat(holding.ids()).isEmpty();
    assertThat(unpublished(holding)).containsExactly(0L, 1L);

    OpenSegment.Id id = weir.allot(1);
    OpenSegment.Id empty = weir.allot(2);
    holding.see(weir.view());

    assertThat(holding.ids()).containsOnlyKeys(id, empty);
    assertThat(under(holding, id)).containsExactly(0L, 1L);
    assertThat(under(holding, empty)).isEmpty();
  }

  @Test
  void servesASegmentUntilALittleAfterItsHandOff() {
    OpenSegment.Id id = weir.allot(1);
    Holding holding = caughtUp();
    holding.take(weir.direct(open(1), 0L, 1L));
    weir.publish(open(1), 0, 2);
    linger(holding);
    assertThat(holding.ids()).containsOnlyKeys(id);
    assertThat(unpublished(holding)).isEmpty();
    assertThat(holding.summary())
        .isEqualTo(new Holding.Summary(2, 1, 0, Holding.LINGER, Map.of(0, 0L)));

    weir.handOff(1);
    holding.see(weir.view());
    assertThat(holding.ids()).isEmpty();
    assertThat(under(holding, id)).containsExactly(0L, 1L);

    linger(holding);
    assertThat(holding.snapshots(any -> true)).isEmpty();
    assertThat(holding.summary()).isEqualTo(new Holding.Summary(0, 0, 0, Duration.ZERO, Map.of()));
  }

  @Test
  void aHandOffThatNeverEndsDoesNotKeepTheTopicFromBeingTrimmed() {
    OpenSegment.Id id = weir.allot(1);
    Holding holding = caughtUp();
    holding.take(weir.direct(open(1), 0L, 1L));
    weir.publish(open(1), 0, 2);
    holding.see(weir.view());

    clock.advance(Duration.ofMinutes(30));

    assertThat(holding.summary().keepFrom()).isEmpty();
    assertThat(under(holding, id)).containsExactly(0L, 1L);
  }

  @Test
  void aStragglerIsNotInItsPublishedSegmentButIsUnpublished() {
    OpenSegment.Id id = weir.allot(1);
    Holding holding = caughtUp();
    holding.take(weir.direct(open(1), 0L, 1L));
    holding.take(weir.direct(open(1), 2L));
    weir.publish(open(1), 0, 2);
    holding.see(weir.view());
    assertThat(under(holding, id)).containsExactly(0L, 1L);

    weir.handOff(1);
    linger(holding);

    assertThat(unpublished(holding)).containsExactly(2L);
    assertThat(holding.summary().rows()).isOne();
  }

  @Test
  void saysThatItCannotServeACommitWhoseRowsItHasLetGo() {
    Holding holding = caughtUp();
    CatalogView old = weir.view();
    holding.take(weir.direct(periodic(1), 0L, 1L));
    holding.take(weir.direct(periodic(2), 2L));
    weir.publish(periodic(1), 0, 2);
    assertThat(unpublished(holding)).as("by a commit that it has not seen").containsExactly(2L);
    holding.see(weir.view());
    assertThat(holding.after(old.commit(), old.positions()).map(Weir::events))
        .contains(List.of(0L, 1L, 2L));

    linger(holding);

    assertThat(holding.after(old.commit(), old.positions())).isEmpty();
    assertThat(unpublished(holding)).containsExactly(2L);
    assertThat(holding.summary().rows()).isOne();
  }

  @Test
  void passesOverHistoryAndAnnouncesNoPublishedSegmentOfWhichItLacksRows() {
    List<LiveBlock> topic =
        List.of(
            weir.direct(periodic(1), 0L),
            weir.direct(open(2), 1L),
            weir.direct(open(3), 3L),
            weir.direct(open(4), 4L));
    weir.publish(periodic(1), 0, 1);
    weir.allot(2);
    weir.publish(open(2), 1, 2);
    weir.handOff(2);
    weir.allot(3);
    weir.publish(open(3), 2, 4);
    OpenSegment.Id open = weir.allot(4);
    clock.advance(Duration.ofSeconds(1));

    Holding holding = caughtUp();
    topic.forEach(holding::take);

    assertThat(holding.summary().rows()).isEqualTo(2);
    assertThat(holding.ids()).containsOnlyKeys(open);
    assertThat(Weir.events(holding.snapshots(any -> true).values())).containsExactly(4L);
  }

  @Test
  void keepsWhatIsReadAgainAfterARewindThoughItComesBeforeTheMovesCommit() {
    Holding holding = caughtUp();
    holding.take(weir.direct(periodic(1), 0L, 1L));
    weir.publish(periodic(1), 0, 2);
    long movedAt = clock.millis();
    linger(holding);
    clock.advance(Duration.ofSeconds(1));
    holding.take(weir.direct(periodic(2), 0L));
    clock.advance(Duration.ofSeconds(1));
    holding.see(weir.view());

    weir.rewind("id", movedAt);
    linger(holding);

    assertThat(unpublished(holding)).containsExactly(0L);
    assertThat(holding.summary().rows()).isOne();
  }

  @Test
  void blocksOfATopicThatWasMadeAnewStayPublished() {
    Holding holding = caughtUp();
    holding.take(weir.direct(periodic(1), 0L, 1L));
    weir.publish(periodic(1), 0, 2);

    weir.rewind("another id", clock.millis());

    assertThat(unpublished(holding)).isEmpty();
  }

  @Test
  void aDamagedBlockEndsItsAnswers() {
    weir.allot(1);
    Holding holding = caughtUp();
    LiveBlock sound = weir.direct(open(1), 0L);

    holding.take(
        new LiveBlock(Hop.ROLLED_UP, 0, 0, sound.run(), ByteBuffer.wrap(new byte[] {9, 9, 9})));

    assertThat(holding.failure()).isPresent();
    assertThat(holding.ids()).isEmpty();
    assertThat(holding.after(1, List.of())).isEmpty();
  }

  private Holding caughtUp() {
    Holding holding = new Holding(Weir.NAME, weir.view(), store, clock, () -> {});
    holding.caughtUp();
    return holding;
  }

  /** Lets the catalog, as it is now, become the oldest that counts. */
  private void linger(Holding holding) {
    clock.advance(Duration.ofMillis(1));
    holding.see(weir.view());
    clock.advance(Holding.LINGER);
    holding.see(weir.view());
  }

  private List<Long> unpublished(Holding holding) {
    return Weir.events(holding.after(weir.view().commit(), weir.view().positions()).orElseThrow());
  }

  private static List<Long> under(Holding holding, OpenSegment.Id id) {
    Map<OpenSegment.Id, RowsSnapshot> found = holding.snapshots(id::equals);
    assertThat(found).containsOnlyKeys(id);
    return Weir.events(found.values());
  }
}
