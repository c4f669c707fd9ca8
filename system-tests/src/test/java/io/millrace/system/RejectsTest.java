package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import io.millrace.catalog.Edit;
import io.millrace.columns.Interval;
import io.millrace.connector.ConnectorService;
import io.millrace.fleet.Submitter;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.rejects.RejectGroup;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.ingest.Ingested;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RejectsTest {
  private static final String SPEC =
      """
      {'type':'index','dataSchema':{'dataSource':'gauges','timestampSpec':{'column':'ts','format':'%s'},'dimensionsSpec':{'dimensions':['site']},'granularitySpec':{'rollup':false}},
       'ioConfig':{'inputSource':{'type':'local','files':['%s']},'inputFormat':{'type':'csv','findColumnsFromHeader':true}},'tuningConfig':{%s}}""";

  private static final Edit.Choice LATER_DAYS =
      new Edit.Choice(new Interval(86_400_000, 864_000_000), List.of(), true);

  @TempDir Path folder;
  private InProcessFleet fleet;
  private Path file;

  @BeforeEach
  void start() throws IOException {
    fleet = new InProcessFleet(folder);
    fleet.startAll();
    file =
        Files.writeString(
            folder.resolve("gauges.csv"),
            "site;ts\nweir;1\nmill;1970-01-02\nrace;1970-01-03\n"
                + "x".repeat(1 << 20)
                + ";1970-01-04\nlock;never\npool;2;surplus\n");
  }

  @AfterEach
  void stop() {
    fleet.close();
  }

  @Test
  void aReplayStoresEachMendedEventOnce() throws IOException {
    fleet.run(spec("millis", ""));
    assertThat(groups()).containsExactly("timestamp ts 4 of 4", "malformed null 1 of 1");

    assertThat(replay(null).counts().get(Counter.REJECTED)).isEqualTo(5);
    assertThat(groups()).containsExactly("timestamp ts 4 of 4", "malformed null 1 of 1");
    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(3);
    assertThat(replay(null).counts().get(Counter.STORED)).isZero();

    assertThat(fleet.rows("gauges"))
        .map(row -> Ascii.truncate(row, 16, ""))
        .containsExactly("1 [weir]", "86400000 [mill]", "172800000 [race]", "259200000 [xxxxx");
    assertThat(RejectGroup.events(fleet.fleet(), "gauges", 2))
        .extracting(each -> Path.of(each.origin()).getFileName() + " " + each.event())
        .containsExactly("gauges.csv:6 lock;never", "gauges.csv:7 pool;2;surplus");
    Ledger ledger = fleet.client().ledger("gauges").orElseThrow();
    assertThat(List.of(ledger.read(), ledger.stored(), ledger.rejected(), ledger.lost()))
        .containsExactly(6L, 4L, 2L, 0L);
    assertThat(ledger.firstRejects()).extracting(each -> each.origin()).doesNotHaveDuplicates();
  }

  /** The job's own rows are on the first day. Running it again replaces only that. */
  @ParameterizedTest
  @CsvSource({"1970-01-01T05:00, 1", "1970-01-09T05:00, 0"})
  void runningTheJobAndItsReplayAgainStoresEachEventOnce(String time, int replayable)
      throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill," + time + "\nlock,never\n");
    fleet.run(spec("millis", ""));
    replay(spec("auto", ""));

    fleet.run(spec("millis", ""));
    assertThat(RejectGroup.events(fleet.fleet(), "gauges", 9))
        .extracting(RejectGroup.Example::event)
        .contains("mill," + time);

    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(replayable);
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void aRollbackRetiresItsJobsRejectsAndThoseOfTheEarlierJobStandAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    String bad = spec("millis", "");
    String good = spec("auto", "");
    fleet.run(bad);
    undoLatest();
    assertThat(groups()).as("of a first load that is undone").isEmpty();

    fleet.run(good);
    fleet.run(bad);
    replay(bad);
    undoLatest();
    assertThat(groups()).as("though a replay rejected it again").isEmpty();
    assertThat(fleet.rows("gauges")).hasSize(2);

    fleet.run(bad);
    fleet.run(good);
    assertThat(replay(good).counts().get(Counter.READ)).isZero();
    undoLatest();
    assertThat(groups())
        .as("though a replay passed it over")
        .containsExactly("timestamp ts 1 of 1");
    replay(good);
    assertThat(fleet.rows("gauges")).hasSize(2);

    fleet.run(bad);
    assertThat(groups()).containsExactly("timestamp ts 1 of 1");
    undoLatest();
    assertThat(groups()).as("with the replay's row back").isEmpty();
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void anEventIsReplayableOnlyWhileTheRowOfItsReplayIsDropped() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\n");
    fleet.run(spec("millis", ""));
    replay(spec("auto", ""));
    fleet.run(spec("millis", ""));

    for (Edit undo : List.of(new Edit.Rollback(null), new Edit.Restore(LATER_DAYS))) {
      fleet.edit("gauges", new Edit.Drop(LATER_DAYS));
      assertThat(groups()).containsExactly("timestamp ts 1 of 1");
      fleet.edit("gauges", undo);
      assertThat(groups()).containsExactly("timestamp ts 0 of 1");
    }
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void oldRowsCannotComeBackBesideAReplayOfTheirEvents() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("auto", ""));
    fleet.run(spec("millis", ""));
    long replacement = fleet.catalog("gauges").toUndo(null, 0).number();
    replay(spec("auto", ""));

    assertThat(failureOf(new Edit.Rollback(replacement))).contains("by replay_gauges_");
    undoLatest();
    assertThat(groups()).containsExactly("timestamp ts 1 of 1");
    assertThat(failureOf(new Edit.Rollback(replacement))).isNull();

    assertThat(groups()).isEmpty();
    assertThat(fleet.rows("gauges")).containsExactly("1 [weir]", "18000000 [mill]");
  }

  @Test
  void aReplayAddsNoEventThatAnEarlierJobHasStoredOrWillShowAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\n");
    fleet.run(spec("auto", ""));
    fleet.run(spec("millis", ""));

    assertThat(replay(spec("auto", "")).job().failure()).contains("read the same input");
    fleet.edit("gauges", new Edit.Drop(LATER_DAYS));
    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(1);
    assertThat(failureOf(new Edit.Restore(LATER_DAYS))).contains("by replay_gauges_");

    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void theEventsOfAReplayThatIsRolledBackAreRejectsAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,02/01/1970\nrace,1970-01-09\nlock,never\n");
    fleet.run(spec("millis", ""));
    replay(spec("MM/dd/yyyy", ""));
    long wrongWayRound = fleet.catalog("gauges").toUndo(null, 0).number();
    replay(spec("auto", ""));

    assertThat(failureOf(new Edit.Rollback(wrongWayRound))).contains("a later replay");
    undoLatest();
    assertThat(replay(null).counts().get(Counter.STORED)).as("by the spec before").isZero();
    undoLatest();
    assertThat(groups()).containsExactly("timestamp ts 3 of 3");

    replay(spec("dd/MM/yyyy", ""));
    assertThat(fleet.rows("gauges")).containsExactly("1 [weir]", "86400000 [mill]");
    Ledger ledger = fleet.client().ledger("gauges").orElseThrow();
    assertThat(List.of(ledger.read(), ledger.stored(), ledger.rejected(), ledger.lost()))
        .containsExactly(4L, 2L, 2L, 0L);
  }

  @Test
  void aRunningReplayHoldsUpARollbackAndGivesWayToAReplacingJob() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("millis", ""));
    fleet.restart(new ConnectorService(), new WriterService());
    PipelineId replay =
        Submitter.forOperator(fleet.fleet()).replay("gauges", spec("auto", "")).id();
    awaitReading(replay);

    assertThat(failureOf(new Edit.Rollback(null))).contains("wait for the replay");
    PipelineId job = fleet.submitJob(spec("auto", ""));
    awaitReading(job);
    fleet.startAll();

    assertThat(fleet.finish(replay).job().failure()).contains("has started meanwhile");
    fleet.finish(job);
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void aRejectStaysListedWhenItsFileIsWrittenAnewAndLoadedAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("millis", ""));
    Files.writeString(file, "site,ts\nweir,86400001\nrace,1970-01-02T05:00\n");
    fleet.run(spec("millis", ""));

    assertThat(groups()).containsExactly("timestamp ts 1 of 2");
    replay(spec("auto", ""));
    assertThat(groups()).containsExactly("timestamp ts 0 of 1");
    assertThat(fleet.rows("gauges")).hasSize(3);
  }

  @Test
  void twoReplaysAtOnceStoreNothingTwice() throws IOException {
    fleet.run(spec("millis", ""));
    Submitter submitter = Submitter.forOperator(fleet.fleet());

    Stream.generate(() -> submitter.replay("gauges", spec("auto", "")).id())
        .limit(2)
        .toList()
        .forEach(fleet::finish);
    replay(spec("auto", ""));

    assertThat(fleet.rows("gauges")).hasSize(4);
  }

  @Test
  void theRejectsOfAJobThatFailedOrWasRunAgainAreNotReplayed() throws IOException {
    fleet.run(spec("millis", "'maxParseExceptions':1"));
    assertThat(groups()).containsExactly("timestamp ts 0 of 4", "malformed null 0 of 1");

    fleet.run(spec("millis", ""));
    fleet.run(spec("auto", ""));

    assertThat(groups()).containsExactly("timestamp ts 1 of 1", "malformed null 1 of 1");
    assertThat(replay(null).counts().get(Counter.READ)).isEqualTo(2);
    assertThat(fleet.rows("gauges")).hasSize(4);
  }

  @Test
  void aStreamsRejectsFollowItsNewSpec() throws IOException {
    String topic = fleet.newTopic(2);
    String right = Gauges.streamSpec("gauges", topic, "", true, "");
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 30_000));
    fleet.submitStream(
        right.replace(
            "\"useEarliestOffset\"",
            "\"lateMessageRejectionPeriod\":\"PT1H\",\"useEarliestOffset\""));
    assertThat(fleet.awaitPublished("gauges", 30_000).rejected()).isEqualTo(30_000);

    fleet.submitStream(right);
    replay(null);
    replay(null);

    fleet.published("gauges").assertHolds(LongStream.range(0, 30_000));
    assertThat(groups()).isEmpty();
  }

  private void undoLatest() throws IOException {
    long change = fleet.catalog("gauges").toUndo(null, 0).number();
    assertThat(failureOf(new Edit.Rollback(change))).isNull();
  }

  private String failureOf(Edit edit) {
    return fleet.edit("gauges", edit).job().failure();
  }

  private void awaitReading(PipelineId job) {
    Checkout.eventually("the job to be planned")
        .until(() -> fleet.client().account(job).job().phase() == Job.Phase.READING);
  }

  private String spec(String timeFormat, String tuning) {
    return Ingested.json(SPEC.formatted(timeFormat, file, tuning));
  }

  private Account replay(String spec) {
    return fleet.finish(Submitter.forOperator(fleet.fleet()).replay("gauges", spec).id());
  }

  private List<String> groups() {
    return RejectGroup.list(fleet.fleet(), "gauges").stream()
        .map(
            group ->
                "%s %s %d of %d"
                    .formatted(group.kind(), group.field(), group.replayable(), group.count()))
        .toList();
  }
}
