package io.millrace.writer;

import static io.millrace.fleet.testing.Readings.PERIOD;
import static io.millrace.fleet.testing.Readings.event;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.testing.Readings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriterStageTest extends WriterFixture {
  @Test
  void buildsOneSegmentOfAWindowAndKeepsItsBlocksUntilThen() {
    send(HEALTHY, event(0, "a", 1), event(0, "b", 1));
    send(HEALTHY, event(1, "a", 1));
    driver.restart();
    driver.send(new Message.Tick());
    assertThat(checkpoint().keepFrom()).isZero();
    assertThat(files(HEALTHY)).isEmpty();

    driver.advance(UNTIL_DUE);
    awaitUploaded(HEALTHY, 3);

    SegmentFile file = Iterables.getOnlyElement(files(HEALTHY));
    assertThat(file.rows()).isEqualTo(2);
    assertThat(deep.resolve(file.path())).isNotEmptyFile();
    assertThat(checkpoint().keepFrom()).isEqualTo(checkpoint().next());
  }

  @Test
  void asksToCloseAFullOpenSegmentAndBuildsItAsOneFileOnlyWhenItsEpochIsFlushed() {
    BlockContext open = new BlockContext(HEALTHY, 0, 2, 1_000, null, 7, null, null, null, true);
    for (String site : List.of("a", "b", "c")) {
      Frame block = Readings.blocks(HEALTHY, deadline(), event(0, site, 1)).get(0);
      Message.Run run = (Message.Run) block.message();
      driver.send(
          new Message.Run(open, run.interval(), 1, run.columns(), 1, deadline()),
          block.payloadBytes());
    }
    driver.send(new Message.Flush(HEALTHY, false));
    driver.send(new Message.Flush(HEALTHY, false, 6L));
    send(SICK, event(0, "a", 1));
    driver.advance(Duration.ofHours(1));
    awaitUploaded(SICK, 1);
    assertThat(files(HEALTHY)).isEmpty();
    assertThat(driver.reports(HEALTHY, Report.Publish.class))
        .extracting(Report.Publish::openEpoch)
        .containsExactly(7L);

    driver.send(new Message.Flush(HEALTHY, false, 7L));
    awaitUploaded(HEALTHY, 3);

    SegmentFile file = Iterables.getOnlyElement(files(HEALTHY));
    assertThat(Iterables.getLast(driver.reports(HEALTHY, Report.Held.class)).open())
        .isEqualTo(open.openSegment(file.interval()).orElseThrow());
  }

  @Test
  void theFlushOfAnOpenEpochCoversItsBlocksThatAreInNoOpenSegment() {
    send(HEALTHY, event(0, "a", 1));

    driver.send(new Message.Flush(HEALTHY, false, 0L));

    awaitUploaded(HEALTHY, 1);
    assertThat(driver.clock.millis())
        .isLessThan(((Message.Run) driver.inputAt(0).message()).deadline().at());
  }

  @Test
  void buildsAJobsRowsWhenItIsFlushedAndDiscardsThoseOfOneThatFailed() {
    PipelineId failed = new PipelineId("healthy", "failed");
    send(JOB, Readings.hours(2));
    send(failed, Readings.hours(3));

    driver.send(new Message.Flush(failed, true));
    driver.send(new Message.Flush(JOB, false));

    awaitUploaded(JOB, 2);
    assertThat(files(JOB)).extracting(SegmentFile::job).containsExactly("job", "job");
    assertThat(driver.count(failed, Counter.DISCARDED)).isEqualTo(3);
    assertThat(files(failed)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sick", "sick/catalog"})
  void parksOnlyTheDatasourceThatHasAFileInPlaceOfAFolder(String path) throws IOException {
    Path obstacle = deep.resolve(path);
    Files.createDirectories(obstacle.getParent());
    Files.writeString(obstacle, "in the way");

    bothBecomeDue();
    assertThat(awaitParked()).contains(obstacle.toString());

    Files.delete(obstacle);
    awaitRecovery();
  }

  @Test
  void parksADatasourceThatThrowsAnErrorAndRestsLongerEachTime() {
    beforeSickWrite =
        () -> {
          throw new NoClassDefFoundError("a class of the plugin");
        };
    bothBecomeDue();
    assertThat(awaitParked()).startsWith("a class of the plugin");

    long began = driver.clock.millis();
    int before = sickWrites.get();
    await(() -> sickWrites.get() >= before + 3);
    assertThat(driver.clock.millis() - began).isGreaterThanOrEqualTo(3_000);

    beforeSickWrite = () -> {};
    awaitRecovery();
  }

  @Test
  void givesUpOnStorageThatHangsWhileOthersGoOn() {
    beforeSickWrite =
        () -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            throw new InterruptedIOException();
          }
        };
    send(SICK, event(0, "a", 1));
    driver.advance(UNTIL_DUE);
    await(() -> sickWrites.get() == 1);
    send(HEALTHY, event(0, "a", 1));
    driver.send(new Message.Flush(HEALTHY, false));
    awaitUploaded(HEALTHY, 1);

    beforeSickWrite = () -> {};
    driver.advance(Duration.ofMinutes(1));

    assertThat(driver.problems.current().get(PARKED)).startsWith("deep storage does not answer");
    awaitRecovery();
  }

  @Test
  void buildsAStreamWhileAnotherIsLateWithItsManySegments() {
    Semaphore writes = new Semaphore(3);
    beforeSickWrite = writes::acquireUninterruptibly;
    send(SICK, Readings.hours(20));
    driver.advance(UNTIL_DUE.plus(PERIOD));
    send(HEALTHY, event(0, "a", 1));
    driver.send(new Message.Flush(HEALTHY, false));

    awaitUploaded(HEALTHY, 1);
    awaitUploaded(SICK, 3);
    assertThat(driver.problems.current()).containsOnlyKeys("late segments of sick");

    writes.release(17);
    awaitUploaded(SICK, 20);
    assertThat(driver.problems.current()).isEmpty();
  }

  @Test
  void cutsBlocksThatSpanManySegmentsAndGoesOnWhereAFailureLeftThem() {
    beforeSickWrite =
        () -> {
          if (sickWrites.get() == 3) {
            throw new IOException("a hiccup");
          }
        };
    driver.send(Readings.uncut(SICK, deadline(), Readings.hours(5)));
    driver.send(
        Readings.uncut(
            SICK, deadline(), event(Readings.HOUR, "a", 1), event(9 * Readings.HOUR, "a", 1)));

    driver.advance(UNTIL_DUE);

    awaitUploaded(SICK, 7);
    assertThat(files(SICK))
        .extracting(file -> file.interval().start() / Readings.HOUR)
        .containsExactly(0L, 1L, 2L, 3L, 4L, 9L);
    assertThat(files(SICK)).extracting(SegmentFile::rows).containsExactly(1, 2, 1, 1, 1, 1);
  }

  @Test
  void stopsBuildingAJobThatFails() {
    Semaphore writes = new Semaphore(0);
    beforeSickWrite = writes::acquireUninterruptibly;
    PipelineId job = new PipelineId("sick", "job");
    driver.send(Readings.uncut(job, Deadline.NONE, Readings.hours(20)));
    driver.send(new Message.Flush(job, false));
    await(() -> sickWrites.get() == 1);

    driver.send(new Message.Flush(job, true));
    writes.release(20);

    await(() -> driver.count(job, Counter.DISCARDED) == 19);
    assertThat(driver.count(job, Counter.UPLOADED)).isEqualTo(1);
  }

  @Test
  void setsAsideOnlyTheBlockThatCannotBeMerged() {
    Frame good = Readings.blocks(HEALTHY, deadline(), event(0, "a", 1)).get(0);
    driver.send(good);
    driver.send(good.message(), new byte[] {1, 2, 3});
    driver.send(good);

    driver.advance(UNTIL_DUE);

    awaitUploaded(HEALTHY, 2);
    assertThat(driver.count(HEALTHY, Counter.REJECTED)).isEqualTo(1);
    assertThat(driver.problems.current().get("block of healthy"))
        .startsWith("rolled-up-0@1: a block of 1 events cannot be merged");
  }

  private void bothBecomeDue() {
    send(SICK, event(0, "a", 1));
    send(HEALTHY, event(0, "a", 1));
    driver.advance(UNTIL_DUE);
    awaitUploaded(HEALTHY, 1);
  }

  private String awaitParked() {
    await(() -> driver.problems.current().containsKey(PARKED));
    assertThat(driver.count(SICK, Counter.UPLOADED)).isZero();
    return driver.problems.current().get(PARKED);
  }

  private void awaitRecovery() {
    await(() -> driver.count(SICK, Counter.UPLOADED) == 1 && driver.problems.current().isEmpty());
    assertThat(driver.count(SICK, Counter.REJECTED)).isZero();
  }
}
