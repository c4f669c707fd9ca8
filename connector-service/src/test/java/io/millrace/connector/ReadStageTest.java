package io.millrace.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Records;
import io.millrace.chunk.Split;
import io.millrace.files.LocalFiles;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Reading;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.testing.Readings;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.read.Splits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadStageTest {
  private static final PipelineId HEALTHY = new PipelineId("healthy", "job");
  private static final PipelineId SICK = new PipelineId("sick", "job");

  private final Map<PipelineId, Supplier<Pipeline>> specs = new ConcurrentHashMap<>();
  private final Map<PipelineId, Deque<PipelineState>> states = new HashMap<>();
  private final Workers workers = new Workers();
  @TempDir private Path folder;
  private StageDriver driver;

  @BeforeEach
  void open() {
    driver = new StageDriver(folder);
  }

  @AfterEach
  void stop() {
    driver.close();
    workers.close();
  }

  @Test
  void hasOnlyTheFirstAttemptOfAJobPlannedWhenItsSpecArrives() {
    driver.start(Topic.SPECS, SpecStage::new);
    JobSpec job = new JobSpec.Batch(HEALTHY, "{}", "/", 1, List.of(), null, false);

    driver.send(job);
    driver.send(job.as(HEALTHY.atAttempt(2), 2));

    assertThat(driver.messages(Topic.SPLITS, Message.class))
        .containsExactly(new Message.Plan(HEALTHY));
  }

  @Test
  void plansAJobAndSendsEveryByteOnceWithSmallFilesBundled() throws IOException {
    byte[] small = Readings.lines(Readings.hours(2));
    byte[] large = Readings.lines(Readings.hours(60_000));
    reads(HEALTHY, small, small, large);

    plan(HEALTHY);

    long bytes = 2L * small.length + large.length;
    assertThat(driver.count(HEALTHY, Counter.SPLITS_PLANNED)).isEqualTo(3);
    assertThat(driver.count(HEALTHY, Counter.SPLITS_FINISHED)).isEqualTo(3);
    assertThat(driver.count(HEALTHY, Counter.FILE_BYTES_READ)).isEqualTo(bytes);
    assertThat(driver.count(HEALTHY, Counter.RAW_BYTES_SENT)).isEqualTo(bytes);
    assertThat(driver.messages(Topic.RAW, Message.Bundle.class)).isNotEmpty();
    assertThat(sentBytes()).hasSize((int) bytes);
  }

  @Test
  void goesOnFromThePlaceInALaneThatAnotherReplicaBegan() throws IOException {
    byte[] first = Readings.lines(Readings.event(0, "a", 1));
    byte[] second = Readings.lines(Readings.event(0, "b", 2));
    reads(HEALTHY, Bytes.concat(first, second));
    startReading();

    driver.send(
        new Message.Lane(
            HEALTHY, splits(HEALTHY), Chunk.Place.START.after(first.length, 1), first.length, 1));

    assertThat(sentBytes()).isEqualTo(second);
    assertThat(driver.count(HEALTHY, Counter.FILE_BYTES_READ)).isEqualTo(second.length);
  }

  @Test
  void readsNothingWhileTooMuchIsUnparsedNorOnceTheJobWasShutDown() throws IOException {
    reads(HEALTHY, Readings.lines(Readings.hours(2)));
    PipelineState start = PipelineState.empty(HEALTHY);
    PipelineState flooded = start.plus(Counts.of(Counter.RAW_BYTES_SENT, 1 << 30), Findings.NONE);
    states.put(
        HEALTHY, new ArrayDeque<>(List.of(flooded, start.with(start.job().failed("shut down")))));
    startReading();
    Message.Lane lane = new Message.Lane(HEALTHY, splits(HEALTHY), Chunk.Place.START, 0, 1);

    driver.send(lane);

    assertThat(driver.messages(Topic.SPLITS, Message.Lane.class)).hasSize(1);
    assertThat(driver.frames(Topic.RAW)).isEmpty();
    assertThat(driver.count(HEALTHY, Counter.SPLITS_FINISHED)).isEqualTo(1);
  }

  @Test
  void failsOnlyTheJobWhoseSpecThrowsWhetherItIsBeingPlannedOrRead() throws IOException {
    reads(HEALTHY, Readings.lines(Readings.hours(2)));
    specs.put(
        SICK,
        () -> {
          throw new NoClassDefFoundError("a class");
        });

    plan(SICK);
    driver.send(new Message.Lane(SICK, splits(HEALTHY), Chunk.Place.START, 0, 1));
    driver.send(new Message.Plan(HEALTHY));

    assertThat(driver.reports(SICK, Report.Failed.class))
        .extracting(Report.Failed::reason)
        .containsExactly("a class", "its spec cannot be run: a class");
    assertThat(driver.reports(SICK, Report.Planned.class)).hasSize(1);
    assertThat(driver.count(HEALTHY, Counter.SPLITS_FINISHED)).isEqualTo(1);
  }

  @Test
  void failsAJobWhoseSourceThrowsAnErrorAndNamesTheSplit() {
    BatchSource source =
        (pipeline, context) ->
            new BatchInput() {
              @Override
              public void list(SplitList list) {
                list.add("the well", 1, null);
              }

              @Override
              public SplitReader open(Split split, Chunk.Place start) {
                throw new AssertionError("it is dry");
              }
            };
    specs.put(SICK, () -> Readings.job(true).reading(source));

    plan(SICK);

    assertThat(driver.reports(SICK, Report.Failed.class))
        .extracting(Report.Failed::reason)
        .containsExactly("cannot read the well: it is dry");
    assertThat(driver.count(SICK, Counter.SPLITS_FINISHED)).isEqualTo(1);
  }

  @Test
  void blamesNoJobWhenTheBrokerTimesOut() throws IOException {
    reads(HEALTHY, Readings.lines(Readings.hours(2)));
    specs.put(
        SICK,
        () -> {
          throw new TimeoutException("slow");
        });
    startReading();
    Message.Lane lane = new Message.Lane(SICK, splits(HEALTHY), Chunk.Place.START, 0, 1);

    assertThatThrownBy(() -> driver.send(lane)).isInstanceOf(KafkaException.class);
    assertThat(driver.reports(SICK, Report.class)).isEmpty();
  }

  private void reads(PipelineId job, byte[]... contents) throws IOException {
    List<Path> files = new ArrayList<>();
    for (byte[] content : contents) {
      files.add(Files.write(folder.resolve(files.size() + ".json"), content));
    }
    Pipeline pipeline = LocalFiles.insteadOf(Readings.job(true), files);
    specs.put(job, () -> pipeline);
  }

  private void startReading() {
    driver.start(
        Topic.SPLITS,
        context -> new ReadStage(context, new Listed(), workers, driver.metrics, driver.problems));
  }

  private void plan(PipelineId job) {
    startReading();
    driver.send(new Message.Plan(job));
  }

  private List<Split> splits(PipelineId job) throws IOException {
    try (Splits input = new Listed().input(job)) {
      return input.list(SplitList.Purpose.JOB).splits();
    }
  }

  private byte[] sentBytes() {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (Frame frame : driver.frames(Topic.RAW)) {
      byte[] payload = frame.payloadBytes();
      if (frame.message() instanceof Message.Bundle) {
        Records.forEach(
            payload,
            (from, to) ->
                all.writeBytes(Frame.decode(Arrays.copyOfRange(payload, from, to)).payloadBytes()));
      } else {
        all.writeBytes(payload);
      }
    }
    return all.toByteArray();
  }

  private final class Listed implements KnownJobs {
    @Override
    public void admit(PipelineId job) {}

    @Override
    public StoredSpec spec(PipelineId job) {
      return new JobSpec.Pull(job, "{}", "", 0);
    }

    @Override
    public Pipeline pipeline(Reading reading) {
      return specs.get(reading.job()).get();
    }

    @Override
    public PipelineState state(PipelineId job) {
      return states.containsKey(job) ? states.get(job).remove() : PipelineState.empty(job);
    }

    @Override
    public Splits input(PipelineId job) {
      return new Splits(pipeline(job), connectors());
    }

    @Override
    public ConnectorContext connectors() {
      return ConnectorContext.LOCAL;
    }
  }
}
