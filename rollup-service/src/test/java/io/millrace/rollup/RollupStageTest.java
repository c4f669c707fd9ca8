package io.millrace.rollup;

import static io.millrace.fleet.testing.Readings.PERIOD;
import static io.millrace.fleet.testing.Readings.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.catalog.Inputs;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.LiveOrigin;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.testing.Readings;
import io.millrace.fleet.testing.StageDriver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RollupStageTest {
  private static final PipelineId STREAM = PipelineId.stream("weirs");
  private static final PipelineId HOG = PipelineId.stream("hog");
  private static final PipelineId JOB = new PipelineId("weirs", "job");
  private static final Duration GRACE = Duration.ofMillis(1_500);

  private StageDriver driver;
  private Deadline endOfPeriod;

  @BeforeEach
  void start(@TempDir Path folder) {
    driver = new StageDriver(folder);
    driver.start(
        Topic.PARSED, context -> new RollupStage(context, Duration.ofSeconds(1), driver.problems));
    endOfPeriod = Deadline.endOfPeriod(driver.clock.millis(), PERIOD.toMillis());
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void mergesAWindowOnceItsPeriodAndTheGraceHavePassed() {
    send(STREAM, event(0, "a", 1), event(1, "b", 10));
    send(STREAM, event(2, "a", 2));

    driver.advance(PERIOD);
    assertThat(driver.frames(Topic.ROLLED_UP)).isEmpty();
    driver.advance(GRACE);

    assertThat(Readings.litres(Iterables.getOnlyElement(driver.frames(Topic.ROLLED_UP))))
        .containsExactlyInAnyOrder(3, 10);
    assertThat(driver.count(STREAM, Counter.PARSED_RECEIVED)).isEqualTo(3);
    assertThat(driver.count(STREAM, Counter.ROLLED_UP_SENT)).isEqualTo(3);
    assertThat(Iterables.getLast(driver.reports(STREAM, Report.Held.class)).held()).isZero();
  }

  @Test
  void tellsInItsCheckpointsWhereNoBlockIsLive() {
    LiveOrigin origin = new LiveOrigin(new Inputs.Partition("weirs", "id", 0), 40, 0, null);
    Frame block = Readings.blocks(STREAM, endOfPeriod, event(0, "a", 1)).get(0);
    send(JOB, event(0, "a", 1));
    driver.send(((Message.Run) block.message()).from(origin), block.payloadBytes());
    send(JOB, event(0, "a", 1));
    send(STREAM, event(0, "a", 1));

    assertThat(driver.records(Topic.CHECKPOINTS))
        .extracting(each -> Json.read(each.value(), Checkpoint.class).bulkFrom())
        .containsExactly(0L, null, 2L, 2L);
  }

  @Test
  void keepsLiveBlocksInTheTopicUntilItSaysWhichMergedBlockTakesTheirPlace() {
    send(JOB, event(0, "a", 1));
    LiveOrigin origin = new LiveOrigin(new Inputs.Partition("weirs", "id", 0), 40, 0, null);
    Frame block = Readings.blocks(STREAM, endOfPeriod, event(0, "a", 1)).get(0);
    driver.send(((Message.Run) block.message()).from(origin), block.payloadBytes());
    driver.send(((Message.Run) block.message()).from(origin), block.payloadBytes());
    byte[] checkpoint = Iterables.getLast(driver.records(Topic.CHECKPOINTS)).value();
    assertThat(Json.read(checkpoint, Checkpoint.class).keepFrom()).isEqualTo(1);

    driver.advance(PERIOD.plus(GRACE));

    assertThat(driver.messages(Topic.ROLLED_UP, Message.Run.class))
        .extracting(Message.Run::live)
        .containsExactly(origin.inPlaceOf(new LiveOrigin.Merged(0, 1, 2, 2)));
  }

  @Test
  void holdsAJobsRowsThroughARestartUntilItIsFlushed() {
    send(JOB, event(0, "a", 1));
    driver.restart();
    send(JOB, event(0, "a", 2));
    driver.advance(Duration.ofDays(1));
    assertThat(driver.frames(Topic.ROLLED_UP)).isEmpty();

    driver.send(new Message.Flush(JOB, false));

    assertThat(Readings.litres(Iterables.getOnlyElement(driver.frames(Topic.ROLLED_UP))))
        .containsExactly(3);
  }

  @Test
  void discardsOnlyTheRowsOfAJobThatFailed() {
    send(JOB, Readings.hours(3));
    send(STREAM, event(0, "a", 1));

    driver.send(new Message.Flush(JOB, true));
    driver.send(new Message.Audit(7, 0));

    assertThat(driver.count(JOB, Counter.DISCARDED)).isEqualTo(3);
    assertThat(driver.frames(Topic.ROLLED_UP)).isEmpty();
    Message.Audited answer =
        Iterables.getOnlyElement(driver.messages(Topic.REPORTS, Message.Audited.class));
    assertThat(answer.held()).isEqualTo(Map.of(STREAM.key(), 1L));
    assertThat(answer.epochs()).containsExactly(new EpochId(STREAM, 0));
  }

  @Test
  void passesOnAsItIsABlockThatCannotBeMerged() {
    Frame block = Readings.blocks(STREAM, endOfPeriod, event(0, "a", 1)).get(0);
    driver.send(block.message(), new byte[] {1, 2, 3});

    driver.advance(PERIOD.plus(GRACE));

    assertThat(Iterables.getOnlyElement(driver.frames(Topic.ROLLED_UP)).payloadBytes())
        .containsExactly(1, 2, 3);
    assertThat(driver.count(STREAM, Counter.ROLLED_UP_SENT)).isEqualTo(1);
  }

  @Test
  void failsOnlyTheJobWhoseBlocksCannotBeCut() {
    Frame block = Readings.blocks(JOB, Deadline.NONE, event(0, "a", 1)).get(0);
    Message.Run run = (Message.Run) block.message();
    BlockContext unknown = run.flow().toBeSplitBy("no granularity");
    driver.send(
        new Message.Run(unknown, run.interval(), 1, run.columns(), 1, run.deadline()),
        block.payloadBytes());
    send(STREAM, event(0, "a", 1));

    driver.send(new Message.Flush(JOB, false));
    driver.advance(PERIOD.plus(GRACE));

    assertThat(Iterables.getOnlyElement(driver.reports(JOB, Report.Failed.class)).reason())
        .startsWith("1 events cannot be merged");
    assertThat(driver.count(JOB, Counter.DISCARDED)).isEqualTo(1);
    assertThat(driver.count(STREAM, Counter.ROLLED_UP_SENT)).isEqualTo(1);
  }

  @Test
  void takesTurnsBetweenAStreamAndOneWithCountlessWindowsWhoseLatenessItReports() {
    send(HOG, Readings.hours(1_000));
    send(STREAM, event(0, "a", 1));

    driver.advance(PERIOD.plus(GRACE));

    assertThat(driver.messages(Topic.ROLLED_UP, Message.Run.class))
        .extracting(run -> run.flow().id())
        .startsWith(HOG, STREAM, HOG)
        .hasSizeLessThan(500);
    assertThat(driver.problems.current()).isEmpty();

    driver.advance(PERIOD.plusSeconds(1));
    assertThat(driver.problems.current()).containsOnlyKeys("late roll-up of hog");

    driver.advance(PERIOD);
    driver.advance(PERIOD);
    driver.advance(PERIOD);
    assertThat(driver.count(HOG, Counter.ROLLED_UP_SENT)).isEqualTo(1_000);
    assertThat(driver.problems.current()).isEmpty();
  }

  private void send(PipelineId id, String... events) {
    Readings.blocks(id, id.isJob() ? Deadline.NONE : endOfPeriod, events).forEach(driver::send);
  }
}
