package io.millrace.system.rejects;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.columns.Interval;
import io.millrace.connector.ConnectorService;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class RejectsRollbackTest extends RejectsFixture {
  private static final CatalogUpdate.Choice LATER_DAYS =
      new CatalogUpdate.Choice(new Interval(86_400_000, 864_000_000), List.of(), true);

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
  void anEventIsStoredAgainOnlyWhileTheRowOfItsReplayIsDropped() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\n");
    fleet.run(spec("millis", ""));
    replay(spec("auto", ""));
    fleet.run(spec("millis", ""));

    for (CatalogUpdate undo :
        List.of(new CatalogUpdate.Rollback(null), new CatalogUpdate.Restore(LATER_DAYS))) {
      fleet.edit("gauges", new CatalogUpdate.Drop(LATER_DAYS));
      fleet.edit("gauges", undo);
    }
    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isZero();
    assertThat(groups()).containsExactly("replaced null 1 of 1");

    fleet.edit("gauges", new CatalogUpdate.Drop(LATER_DAYS));
    fleet.run(spec("millis", ""));
    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(1);
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void oldRowsCannotComeBackBesideAReplayOfTheirEvents() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("auto", ""));
    fleet.run(spec("millis", ""));
    long replacement = fleet.catalog("gauges").toUndo(null, 0).number();
    replay(spec("auto", ""));

    assertThat(failureOf(new CatalogUpdate.Rollback(replacement))).contains("by replay_gauges_");
    undoLatest();
    assertThat(groups()).containsExactly("timestamp ts 1 of 1");
    assertThat(failureOf(new CatalogUpdate.Rollback(replacement))).isNull();

    assertThat(groups()).isEmpty();
    assertThat(fleet.rows("gauges")).containsExactly("1 [weir]", "18000000 [mill]");
  }

  @Test
  void aReplayAddsNoEventThatAnEarlierJobHasStoredOrWillShowAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-09T05:00\n");
    fleet.run(spec("auto", ""));
    fleet.run(spec("millis", ""));

    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isZero();
    fleet.edit("gauges", new CatalogUpdate.Drop(LATER_DAYS));
    assertThat(replay(spec("auto", "")).counts().get(Counter.STORED)).isEqualTo(1);
    assertThat(failureOf(new CatalogUpdate.Restore(LATER_DAYS))).contains("by replay_gauges_");

    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void theEventsOfAReplayThatIsRolledBackAreRejectsAgain() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,02/01/1970\nrace,1970-01-09\nlock,never\n");
    fleet.run(spec("millis", ""));
    replay(spec("MM/dd/yyyy", ""));
    long wrongWayRound = fleet.catalog("gauges").toUndo(null, 0).number();
    replay(spec("auto", ""));

    assertThat(failureOf(new CatalogUpdate.Rollback(wrongWayRound))).contains("a later replay");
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
  void aRunningReplayGivesWayToARollback() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("millis", ""));
    fleet.restart(new ConnectorService(), new WriterService());
    PipelineId replay =
        fleet.fleet().submitters().forOperator().replay("gauges", spec("auto", "")).id();
    awaitReading(replay);
    undoLatest();
    fleet.startAll();

    assertThat(fleet.finish(replay).hasFailed()).isTrue();
    assertThat(fleet.rows("gauges")).isEmpty();
    assertThat(groups()).isEmpty();
  }

  @Test
  void aRunningReplayGivesWayToAReplacingJob() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\n");
    fleet.run(spec("millis", ""));
    fleet.restart(new ConnectorService(), new WriterService());
    PipelineId replay =
        fleet.fleet().submitters().forOperator().replay("gauges", spec("auto", "")).id();
    awaitReading(replay);

    PipelineId job = fleet.submitJob(spec("auto", ""));
    awaitReading(job);
    fleet.startAll();

    assertThat(fleet.finish(replay).job().failure()).contains("meanwhile");
    fleet.finish(job);
    assertThat(fleet.rows("gauges")).hasSize(2);
  }

  @Test
  void aReplayStaysOutOfWhatACorrectedFileHasReplaced() throws IOException {
    Files.writeString(file, "site,ts\nweir,1\nmill,1970-01-01T05:00\nrace,1970-01-09\n");
    fleet.run(spec("millis", ""));
    String mended = spec("auto", "");
    file = Files.writeString(folder.resolve("fixed.csv"), "site,ts\nweir,1\nmill,18000000\n");
    fleet.run(spec("millis", ""));
    long correction = fleet.catalog("gauges").toUndo(null, 0).number();

    replay(mended);
    replay(mended);

    assertThat(fleet.rows("gauges"))
        .containsExactly("1 [weir]", "18000000 [mill]", "691200000 [race]");
    assertThat(groups()).containsExactly("replaced null 1 of 1");
    assertThat(failureOf(new CatalogUpdate.Rollback(correction))).isNull();
    replay(mended);
    assertThat(fleet.rows("gauges")).hasSize(3);
    assertThat(groups()).isEmpty();
  }
}
