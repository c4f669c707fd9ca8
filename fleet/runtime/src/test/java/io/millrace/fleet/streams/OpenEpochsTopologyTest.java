package io.millrace.fleet.streams;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.fleet.coordination.CatalogStorage;
import io.millrace.fleet.coordination.Coordinator;
import io.millrace.fleet.coordination.PendingWrite;
import io.millrace.fleet.ledger.Lag;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.testing.SetPolicies;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.ingest.Findings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When a coordinator opens and ends a live stream's epochs. */
class OpenEpochsTopologyTest {
  private static final PipelineId STREAM = PipelineId.stream("gauges");
  private static final Interval PAST = new Interval(0, 3_600_000);
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final SetPolicies policies = new SetPolicies();
  private final Catalog catalog = new Catalog("gauges");
  private StageDriver driver;
  private long offset;
  private long first;

  @BeforeEach
  void start(@TempDir Path folder) {
    driver = new StageDriver(folder);
    driver.start(
        Topic.REPORTS,
        context -> new Coordinator(context, new Storage(), policies, driver.problems));
    policies.live.put(STREAM, Duration.ofDays(1));
    driver.advance(SECOND);
    first = openEpoch();
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void aSegmentGetsItsIdWithItsFirstRowsAndItsFileIsListedUnderIt() {
    OpenSegment.Key key = fill(PAST, Hop.ROLLED_UP);
    fill(PAST, Hop.ROLLED_UP);
    OpenSegment.Id id = Iterables.getOnlyElement(catalog.open().get(key).orElseThrow().ids());
    driver.advance(Duration.ofMinutes(30));
    assertThat(flushes(Topic.ROLLED_UP)).isEmpty();

    driver.send(new Report.Publish(STREAM, Counts.NONE, first));
    driver.restart();
    driver.send(new Report.Publish(STREAM, Counts.NONE, first));
    driver.advance(SECOND);
    assertThat(flushes(Topic.ROLLED_UP)).containsExactly(first);
    SegmentFile file = upload(key, 20);

    assertThat(told()).hasSize(2);
    assertThat(catalog.timeline().segments()).containsExactly(id.with(file));
    assertThat(catalog.offsets("gauges", "id")).containsExactly(Map.entry(0, 20L));
  }

  @Test
  void theWritersAreFlushedOnlyOnceTheParsersHaveMovedOnAndTheRollUpHasNothingLeft() {
    fill(PAST, Hop.PARSED);
    driver.send(new Report.Publish(STREAM, Counts.NONE, first));
    driver.advance(SECOND.multipliedBy(2));
    fill(PAST, Hop.PARSED);
    driver.advance(SECOND.multipliedBy(2));
    assertThat(flushes(Topic.PARSED)).isEmpty();

    driver.advance(SECOND);
    assertThat(flushes(Topic.PARSED)).containsExactly(first);
    assertThat(flushes(Topic.ROLLED_UP)).isEmpty();

    Counts counts = Counts.of(Counter.PARSED_RECEIVED, 20).plus(Counter.ROLLED_UP_SENT, 20);
    driver.send(
        new Report.Held(STREAM, counts, Hop.PARSED, 0, 0, List.of(), List.of(), first, null));
    driver.advance(SECOND);
    assertThat(flushes(Topic.ROLLED_UP)).containsExactly(first);
  }

  @Test
  void anEpochEndsWithTheIntervalOfASegmentButNotWithThatOfLateEvents() {
    long now = driver.clock.millis();
    fill(PAST, Hop.ROLLED_UP);
    fill(new Interval(now, now + 60_000), Hop.ROLLED_UP);
    driver.advance(Duration.ofSeconds(59));
    assertThat(openEpoch()).isEqualTo(first);

    driver.advance(SECOND);

    assertThat(openEpoch()).isGreaterThan(first);
  }

  @Test
  void anEpochEndsWhenItsPeriodIsShortened() {
    policies.live.put(STREAM, Duration.ofSeconds(5));

    driver.advance(SECOND);

    assertThat(openEpoch()).isGreaterThan(first);
  }

  @Test
  void anEpochEndsWhenABacklogWaitsBehindIt() {
    fill(PAST, Hop.ROLLED_UP);

    driver.send(new Report.Counted(STREAM, Counts.NONE, Findings.NONE, read(1)));

    assertThat(openEpoch()).isGreaterThan(first);
  }

  @Test
  void withNoRealtimeServerTheOpenSegmentsArePublishedAndNoMoreAreOpenedUntilOneReturns() {
    fill(PAST, Hop.ROLLED_UP);
    policies.live.clear();
    driver.advance(SECOND);
    driver.advance(SECOND.multipliedBy(3));
    assertThat(openEpoch()).isNull();
    assertThat(flushes(Topic.ROLLED_UP)).containsExactly(first);

    driver.clock.advance(Duration.ofHours(-1));
    policies.live.put(STREAM, Duration.ofHours(1));
    driver.send(new Message.Tick());

    assertThat(openEpoch()).isGreaterThan(first);
  }

  @Test
  void aRequestIsAnsweredOnceWhatWasReadBeforeItIsCommittedWhateverCameAfter() {
    OpenSegment.Key key = fill(PAST, Hop.ROLLED_UP);
    driver.send(new Report.Publish(STREAM, Counts.NONE, null, 7));
    Counts later = Counts.of(Counter.READ, 10).plus(Counter.ROLLED_UP_SENT, 10);
    driver.send(new Report.Counted(STREAM, later, Findings.NONE, read(openEpoch())));
    driver.restart();
    driver.advance(SECOND.multipliedBy(5));
    assertThat(requests()).isEqualTo(new LiveStream.Requests(1, 0, 0));

    upload(key, 10);
    driver.advance(SECOND);
    assertThat(requests()).isEqualTo(new LiveStream.Requests(1, 7, catalog.number()));
    assertThat(catalog.offsets("gauges", "id")).containsExactly(Map.entry(0, 10L));
  }

  @Test
  void aRequestIsAnsweredAtOnceIfOnlyOffsetsWait() {
    driver.send(new Report.Counted(STREAM, Counts.NONE, Findings.NONE, read(first)));
    driver.send(new Report.Publish(STREAM, Counts.NONE, null, 7));
    driver.advance(SECOND);

    assertThat(requests().answered()).isEqualTo(7);
    assertThat(catalog.offsets("gauges", "id")).containsExactly(Map.entry(0, 10L));
  }

  @Test
  void rowsInAnOpenSegmentAreNeitherLateNorLagUntilTheirEpochEnds() {
    fill(PAST, Hop.ROLLED_UP);
    assertThat(Lag.of(state()).writer()).isEqualTo(10);
    Counts received = Counts.of(Counter.ROLLED_UP_RECEIVED, 10);
    driver.send(
        new Report.Held(STREAM, received, Hop.ROLLED_UP, 0, 10, List.of(), List.of(), first, null));
    driver.advance(Duration.ofMinutes(30));

    assertThat(Lag.of(state()).writer()).isZero();
    assertThat(state().waitingMillis(driver.clock.millis())).isZero();
    // Should its coordinator stop, the last state still shows that they are overdue.
    assertThat(state().waitingMillis(state().open().until() + 5)).isEqualTo(5);

    policies.live.clear();
    driver.advance(SECOND);
    assertThat(Lag.of(state()).writer()).isEqualTo(10);
    assertThat(state().waitingMillis(driver.clock.millis() + 5)).isEqualTo(5);
  }

  @Test
  void aStuckEpochIsLateHoweverManyOpenOnesFollowIt() {
    fill(PAST, Hop.ROLLED_UP);
    long ended = driver.clock.millis();
    for (int i = 0; i < 3; i++) {
      driver.send(new Report.Publish(STREAM, Counts.NONE, openEpoch()));
      first = openEpoch();
      fill(PAST, Hop.ROLLED_UP);
      driver.advance(Duration.ofMinutes(1));
    }

    assertThat(state().waitingSince()).isEqualTo(ended);
  }

  @Test
  void aSuspendedStreamPublishesWhatWaitsForItsPeriod() {
    Counts counts = Counts.of(Counter.READ, 10).plus(Counter.ROLLED_UP_SENT, 10);
    driver.send(
        new Report.Counted(STREAM, counts, Findings.NONE, read(driver.clock.millis() + 30_000)));
    policies.stopped.add(STREAM);

    driver.advance(SECOND);
    driver.advance(SECOND);

    assertThat(driver.messages(Topic.ROLLED_UP, Message.Flush.class))
        .containsExactly(new Message.Flush(STREAM, false));
  }

  @Test
  void rowsFromBeforeAStreamWasLiveWaitNoLongerOnceLaterOnesAreOpen() {
    Counts counts = Counts.of(Counter.READ, 10).plus(Counter.ROLLED_UP_SENT, 10);
    driver.send(
        new Report.Counted(STREAM, counts, Findings.NONE, read(driver.clock.millis() + 30_000)));
    driver.advance(SECOND);
    assertThat(flushes(Topic.ROLLED_UP)).isEmpty();

    fill(PAST, Hop.ROLLED_UP);
    driver.advance(SECOND);

    assertThat(driver.messages(Topic.ROLLED_UP, Message.Flush.class))
        .containsExactly(new Message.Flush(STREAM, false));
  }

  @Test
  void aRequestToPublishIsAnsweredWhileALaterOneStillWaits() {
    OpenSegment.Key key = fill(PAST, Hop.ROLLED_UP);
    driver.send(new Report.Publish(STREAM, Counts.NONE, null, 1L));
    first = openEpoch();
    fill(PAST, Hop.ROLLED_UP);
    driver.send(new Report.Publish(STREAM, Counts.NONE, null, 2L));

    first = key.epoch();
    upload(key, 10);
    driver.advance(SECOND);

    assertThat(Iterables.getLast(told()).requests().answered()).isEqualTo(1);
  }

  @Test
  void rejectsAreListedAheadOfTheirEpochAndStayWhenItCommits() {
    OpenSegment.Key key = fill(PAST, Hop.ROLLED_UP);
    Inputs inputs = Inputs.ofOffsets(read(first).source(), 3, 4);
    RejectFile rejects =
        new RejectFile("gauges/rejects/a", RejectFile.Kind.EVENTS, 0, 1, 1, null, inputs, null);
    Counts counts = Counts.of(Counter.ROLLED_UP_RECEIVED, 1).plus(Counter.UPLOADED, 1);

    driver.send(
        new Report.Held(
            STREAM, counts, Hop.ROLLED_UP, 0, 0, List.of(), List.of(rejects), first, null));
    assertThat(catalog.rejects().files()).hasSize(1);
    assertThat(catalog.positions()).isEmpty();

    upload(key, 9);
    assertThat(catalog.positions()).isNotEmpty();
    assertThat(catalog.rejects().files()).extracting(RejectFile::inputs).containsExactly(inputs);
  }

  /** Sends ten events to an open segment of the first epoch. */
  private OpenSegment.Key fill(Interval interval, Hop hop) {
    OpenSegment.Key key = new OpenSegment.Key(first, interval, 0);
    Counts counts = Counts.of(Counter.READ, 10).plus(hop.sent, 10);
    driver.send(new Report.Counted(STREAM, counts, Findings.NONE, read(first), List.of(key)));
    return key;
  }

  private OffsetRange read(long epoch) {
    offset += 10;
    return new OffsetRange("gauges", "id", 0, offset - 10, offset, epoch);
  }

  private SegmentFile upload(OpenSegment.Key key, int events) {
    SegmentFile file =
        new SegmentFile(
            "gauges/a",
            PAST,
            PAST,
            1,
            events,
            events,
            List.of(),
            List.of(),
            null,
            null,
            null,
            null,
            null);
    Counts counts = Counts.of(Counter.ROLLED_UP_RECEIVED, events).plus(Counter.UPLOADED, events);
    driver.send(
        new Report.Held(STREAM, counts, Hop.ROLLED_UP, 0, 0, List.of(file), List.of(), first, key));
    return file;
  }

  private List<Long> flushes(Topic topic) {
    return Lists.transform(driver.messages(topic, Message.Flush.class), Message.Flush::openEpoch);
  }

  private List<LiveStream> told() {
    return Lists.transform(
        driver.records(Topic.LIVE), record -> Json.read(record.value(), LiveStream.class));
  }

  private PipelineState state() {
    return Json.read(Iterables.getLast(driver.records(Topic.LEDGER)).value(), PipelineState.class);
  }

  private LiveStream.Requests requests() {
    return Iterables.getLast(told()).requests();
  }

  private Long openEpoch() {
    return Iterables.getLast(told()).epoch();
  }

  /** The coordinator changes the test's own catalog. */
  private final class Storage implements CatalogStorage {
    @Override
    public CompletableFuture<Catalog> load(String datasource, long atLeast) {
      return CompletableFuture.completedFuture(catalog);
    }

    @Override
    public void write(PendingWrite write) {}

    @Override
    public void close() {}
  }
}
