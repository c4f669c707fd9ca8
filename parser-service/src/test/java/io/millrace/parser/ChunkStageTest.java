package io.millrace.parser;

import static io.millrace.fleet.testing.Readings.event;
import static io.millrace.fleet.testing.Readings.lines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Records;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.testing.Readings;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.format.TextFormat;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ChunkStageTest {
  private static final PipelineId HEALTHY = new PipelineId("healthy", "job");
  private static final PipelineId SICK = new PipelineId("sick", "job");

  private final Map<PipelineId, Supplier<Pipeline>> specs = new HashMap<>();
  private final Set<PipelineId> shutDown = new HashSet<>();
  private StageDriver driver;

  @BeforeEach
  void start(@TempDir Path folder) {
    specs.put(HEALTHY, () -> Readings.job(true));
    driver = new StageDriver(folder);
    Parsers parsers = new Parsers(ConnectorContext.LOCAL, driver.metrics, Readings.PERIOD);
    FailedJobs failed = new FailedJobs(shutDown::contains);
    driver.start(
        Topic.RAW,
        context ->
            new ChunkStage(
                context,
                reading -> specs.get(reading.job()).get(),
                parsers,
                failed,
                Duration.ofMillis(200)));
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void sendsBlocksToRollUpAndCountsEveryEvent() {
    byte[] chunk = lines(event(0, "a", 1), "not JSON", event(1, "a", 2));

    driver.send(chunkOf(HEALTHY), chunk);

    assertThat(Readings.litres(Iterables.getOnlyElement(driver.frames(Topic.PARSED))))
        .containsExactly(3);
    assertThat(driver.count(HEALTHY, Counter.RAW_BYTES_RECEIVED)).isEqualTo(chunk.length);
    assertThat(driver.count(HEALTHY, Counter.READ)).isEqualTo(3);
    assertThat(driver.count(HEALTHY, Counter.PARSED_SENT)).isEqualTo(2);
    assertThat(driver.reports(HEALTHY, Report.Counted.class).get(0).findings().firstRejects())
        .extracting(Findings.Reject::origin)
        .containsExactly("readings.json:2");
  }

  @Test
  void joinsABundleIntoOneBlockForTheWriterIfNothingRollsUp() {
    specs.put(HEALTHY, () -> Readings.job(false));
    Records bundle = new Records();
    bundle.add(Frame.encode(chunkOf(HEALTHY), lines(event(0, "a", 1))));
    bundle.add(Frame.encode(chunkOf(HEALTHY), lines(event(0, "a", 2))));

    driver.send(new Message.Bundle(), bundle.take());

    assertThat(driver.frames(Topic.PARSED)).isEmpty();
    assertThat(Readings.litres(Iterables.getOnlyElement(driver.frames(Topic.ROLLED_UP))))
        .containsExactly(1, 2);
  }

  @Test
  void leavesABlockThatSpansManySegmentsForRollUpToCut() {
    driver.send(chunkOf(HEALTHY), lines(Readings.hours(100)));

    Message.Run run = Iterables.getOnlyElement(driver.messages(Topic.PARSED, Message.Run.class));
    assertThat(run.flow().toSplitBy()).isNotNull();
    assertThat(run.events()).isEqualTo(100);
  }

  @Test
  void leavesABlockThatIsScatteredOverCenturiesForAWriterToCut() {
    long step = Duration.ofDays(40).toMillis();

    driver.send(
        chunkOf(HEALTHY),
        lines(
            LongStream.range(0, 3_000)
                .mapToObj(id -> event(id * step, "a", 1))
                .toArray(String[]::new)));

    assertThat(driver.frames(Topic.PARSED)).isEmpty();
    Message.Run run = Iterables.getOnlyElement(driver.messages(Topic.ROLLED_UP, Message.Run.class));
    assertThat(run.flow().toSplitBy()).isNotNull();
    assertThat(run.events()).isEqualTo(3_000);
  }

  static Stream<Throwable> ownFaults() {
    return Stream.of(
        new IllegalStateException("a bug"),
        new StackOverflowError(),
        new NoClassDefFoundError("a class"),
        new AssertionError("a plugin's check"),
        new SerializationException("a plugin's deserializer"));
  }

  @ParameterizedTest
  @MethodSource("ownFaults")
  void failsOnlyTheJobWhoseSpecThrows(Throwable fault) {
    specs.put(SICK, () -> raise(fault));

    assertFailsAlone("its spec cannot be run: " + Problems.describe(fault));
  }

  @ParameterizedTest
  @MethodSource("ownFaults")
  void failsOnlyTheJobWhoseFormatThrowsAndParsesItNoMore(Throwable fault) {
    AtomicInteger tries = new AtomicInteger();
    decodeSickWith(
        () -> {
          tries.incrementAndGet();
          raise(fault);
        });

    assertFailsAlone(Problems.describe(fault));
    assertThat(tries).hasValue(1);
  }

  @Test
  void failsAJobThatWaitsTooLongForAServer() {
    decodeSickWith(
        () -> {
          try {
            new CountDownLatch(1).await();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(new IOException("the registry does not answer"));
          }
        });

    assertFailsAlone("the registry does not answer");
    assertThat(Thread.interrupted()).isFalse();
  }

  static Stream<Throwable> kafkasFaults() {
    return Stream.of(
        new ProducerFencedException("fenced"),
        new UncheckedExecutionException(new TimeoutException("slow")));
  }

  @ParameterizedTest
  @MethodSource("kafkasFaults")
  void blamesNoJobForKafkasOwnExceptions(Throwable fault) {
    specs.put(SICK, () -> raise(fault));

    assertThatThrownBy(() -> driver.send(chunkOf(SICK), lines(event(0, "a", 1))))
        .isInstanceOf(KafkaException.class);
    assertThat(driver.reports(SICK, Report.class)).isEmpty();
  }

  @Test
  void onlyCountsTheChunksOfAJobThatWasShutDown() {
    byte[] chunk = lines(event(0, "a", 1));
    driver.send(chunkOf(HEALTHY), chunk);
    shutDown.add(HEALTHY);

    driver.send(chunkOf(HEALTHY), chunk);

    assertThat(driver.count(HEALTHY, Counter.READ)).isEqualTo(1);
    assertThat(driver.count(HEALTHY, Counter.RAW_BYTES_RECEIVED)).isEqualTo(2L * chunk.length);
  }

  private void assertFailsAlone(String reason) {
    byte[] chunk = lines(event(0, "a", 1));
    Stream.of(SICK, HEALTHY, SICK).forEach(job -> driver.send(chunkOf(job), chunk));

    assertThat(driver.reports(SICK, Report.Failed.class))
        .extracting(Report.Failed::reason)
        .containsExactly(reason, reason);
    assertThat(driver.count(SICK, Counter.RAW_BYTES_RECEIVED)).isEqualTo(2L * chunk.length);
    assertThat(driver.count(HEALTHY, Counter.PARSED_SENT)).isEqualTo(1);
  }

  private void decodeSickWith(Runnable mishap) {
    TextFormat format =
        (pipeline, event) ->
            (input, header, framing, listener) -> {
              mishap.run();
              throw new AssertionError("the mishap throws");
            };
    Pipeline job = Readings.job(true);
    specs.put(
        SICK,
        () ->
            new Pipeline(
                "sick",
                job.source(),
                format,
                job.transforms(),
                job.columns(),
                job.tuning(),
                job.destination()));
  }

  private static Pipeline raise(Throwable fault) {
    Throwables.throwIfUnchecked(fault);
    throw new AssertionError(fault);
  }

  private static Message.RawChunk chunkOf(PipelineId job) {
    return new Message.RawChunk(job, "readings.json", 0, Chunk.Place.START, 1);
  }
}
