package io.millrace.parser;

import static io.millrace.fleet.testing.Readings.PERIOD;
import static io.millrace.fleet.testing.Readings.event;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.fleet.process.ReportingRetryPolicy;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Message.Packed.Lag;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.Pack;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.testing.Readings;
import io.millrace.fleet.testing.StageDriver;
import io.millrace.ingest.Findings;
import io.millrace.pipeline.Pipeline;
import io.millrace.sink.RetryPolicy;
import io.millrace.source.ConnectorContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamStageTest {
  private static final PipelineId ID = PipelineId.stream("readings");
  private static final TopicDescription TOPIC =
      new TopicDescription(
          "readings", false, List.of(new TopicPartitionInfo(0, null, List.of(), List.of())));

  private final Map<String, Checkpoint> shared = new HashMap<>();
  private final Spec spec = new Spec();
  private StageDriver driver;

  @BeforeEach
  void open(@TempDir Path folder) {
    driver = new StageDriver(folder);
  }

  @AfterEach
  void stop() {
    driver.close();
  }

  @Test
  void givesLiveRowsTheEndOfThePeriodAsTheirDeadlineAndEpoch() {
    start(context -> new Deduplicator() {});
    long end = driver.clock.millis() + PERIOD.toMillis();
    driver.advance(Duration.ofSeconds(7));

    send(Lag.LIVE, null, record(0, null, 1), record(1, null, 2));

    Message.Run run = Iterables.getOnlyElement(runs());
    assertThat(run.deadline()).isEqualTo(new Deadline(end, true));
    assertThat(run.flow().epoch()).isEqualTo(end);
    assertThat(Iterables.getOnlyElement(driver.reports(ID, Report.Counted.class)).consumed())
        .isEqualTo(new OffsetRange("readings", TOPIC.topicId().toString(), 0, 0, 2, end));
  }

  @Test
  void keepsABacklogInOneEpochAndEndsItsWaitWhenItHasCaughtUp() {
    start(context -> new Deduplicator() {});

    send(Lag.BEHIND, null, record(0, null, 1));
    driver.advance(PERIOD.multipliedBy(2));
    send(Lag.JUST_CAUGHT_UP, null, record(1, null, 1));

    assertThat(runs().get(1).flow().epoch()).isEqualTo(runs().get(0).flow().epoch());
    assertThat(runs().get(0).deadline().firm()).isFalse();
    assertThat(runs().get(1).deadline()).isEqualTo(new Deadline(driver.clock.millis(), false));
  }

  @Test
  void sendsAPollThatIsScatteredOverCountlessSegmentsToTheWriterInOnePiece() {
    start(context -> new Deduplicator() {});
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (long offset = 0; offset < 1_000; offset++) {
      byte[] event = event((1_000 - offset) * Readings.HOUR, "a", offset).getBytes(UTF_8);
      records.add(new ConsumerRecord<>("readings", 0, offset, null, event));
    }

    driver.send(Pack.encode(records, Lag.LIVE, null, false));

    assertThat(runs()).isEmpty();
    assertThat(Readings.litres(Iterables.getOnlyElement(driver.frames(Topic.ROLLED_UP))))
        .startsWith(999, 998)
        .endsWith(0);
    assertThat(driver.count(ID, Counter.ROLLED_UP_SENT)).isEqualTo(1_000);
  }

  @Test
  void sendsRowsToOpenSegmentsWhileTheCoordinatorHasAnEpochOpen() {
    start(context -> new Deduplicator() {});
    spec.openEpoch = 7L;

    send(Lag.LIVE, null, record(4, null, 1));

    Message.Run run = Iterables.getOnlyElement(runs());
    assertThat(Iterables.getOnlyElement(driver.reports(ID, Report.Counted.class)).open())
        .containsExactly(run.flow().openSegment(run.interval()).orElseThrow());
    assertThat(run.flow().epoch()).isEqualTo(7);
    assertThat(run.live().offset()).isEqualTo(4);
  }

  @Test
  void leavesTheOpenEpochOnlyFromWhenItIsFarBehindUntilItHasCaughtUp() {
    start(context -> new Deduplicator() {});
    spec.openEpoch = 7L;

    long offset = 0;
    for (Lag lag :
        List.of(
            Lag.BEHIND,
            Lag.JUST_CAUGHT_UP,
            Lag.FAR_BEHIND,
            Lag.BEHIND,
            Lag.JUST_CAUGHT_UP,
            Lag.LIVE)) {
      send(lag, null, record(offset++, null, 1));
    }

    assertThat(runs())
        .extracting(run -> run.flow().open())
        .containsExactly(true, true, false, false, false, true);
    assertThat(runs()).allMatch(run -> run.flow().open() == (run.live() != null));
  }

  @Test
  void beginsAnotherEpochWithinAPeriodAfterARequestToPublish() {
    start(context -> new Deduplicator() {});

    send(Lag.LIVE, null, record(0, null, 1));
    spec.requests++;
    send(Lag.LIVE, null, record(1, null, 1));

    assertThat(runs()).extracting(run -> run.flow().epoch()).hasSize(2).doesNotHaveDuplicates();
    assertThat(runs().get(1).deadline()).isEqualTo(runs().get(0).deadline());
  }

  @Test
  void followsANewSpecFromTheNextPoll() {
    start(context -> new Deduplicator() {});

    send(Lag.LIVE, null, record(0, null, 1));
    spec.pipeline = kafka(false);
    send(Lag.LIVE, null, record(1, null, 1));

    assertThat(driver.count(ID, Counter.PARSED_SENT)).isEqualTo(1);
    assertThat(driver.count(ID, Counter.ROLLED_UP_SENT)).isEqualTo(1);
  }

  @Test
  void leavesOutAPushedRepeatEvenAfterARestartAndRejectsAReusedId() {
    spec.pipeline = Readings.pipeline("push", "'type':'push'," + Readings.JSON, true);
    start(context -> new InboxDeduplicator(context, spec, driver.metrics));

    send(Lag.LIVE, null, record(0, "x", 1), record(1, null, 10));
    driver.restart();
    send(Lag.LIVE, null, record(2, "x", 1), record(3, null, 10), record(4, "x", 100));

    assertThat(litres()).containsExactly(11L, 10L);
    assertThat(driver.count(ID, Counter.READ)).isEqualTo(4);
    assertThat(
            Iterables.getLast(driver.reports(ID, Report.Counted.class)).findings().firstRejects())
        .extracting(Findings.Reject::reason)
        .containsExactly("the id \"x\" came before, with other content");
  }

  @Test
  void admitsEachRelayedOffsetOnceAndNothingBeyondAGap() {
    start(context -> new RelayDeduplicator(context, ID, shared::get));

    relay(0, 1);
    driver.restart();
    relay(1, 2);
    relay(5, 6);
    relay(3, 4);

    assertThat(litres()).containsExactly(1L + 2, 4L, 8L + 16);
  }

  @Test
  void admitsRelayedOffsetsAgainOnceTheStreamWasMovedByHand() {
    start(context -> new RelayDeduplicator(context, ID, shared::get));
    relay(0, 1);

    shared.put(
        Checkpoint.key(Checkpoint.scope("readings", "far"), new TopicPartition("readings", 0)),
        new Checkpoint("readings", 0, 1, 1, 1));
    driver.restart();
    relay(0, 1);

    assertThat(litres()).containsExactly(1L + 2, 2L);
  }

  private void start(Function<StageContext, Deduplicator> deduplicator) {
    Parsers parsers = new Parsers(ConnectorContext.LOCAL, driver.metrics, PERIOD);
    Backlog backlog = new Backlog();
    driver.start(
        "readings",
        context ->
            new StreamStage(context, spec, parsers, TOPIC, backlog, deduplicator.apply(context)));
  }

  /** The litres of each record are two to the power of its offset. */
  private void relay(long first, long second) {
    send(
        Lag.LIVE,
        new Message.Packed.Origin("readings", "far", 0, first),
        record(first, null, 1L << first),
        record(second, null, 1L << second));
  }

  @SafeVarargs
  private void send(
      Lag lag, Message.Packed.Origin origin, ConsumerRecord<byte[], byte[]>... records) {
    driver.send(Pack.encode(List.of(records), lag, origin, true));
  }

  private List<Message.Run> runs() {
    return driver.messages(Topic.PARSED, Message.Run.class);
  }

  private List<Long> litres() {
    return driver.frames(Topic.PARSED).stream().map(block -> Readings.litres(block)[0]).toList();
  }

  private static ConsumerRecord<byte[], byte[]> record(long offset, String id, long litres) {
    return new ConsumerRecord<>(
        "readings",
        0,
        offset,
        id == null ? null : id.getBytes(UTF_8),
        event(0, "a", litres).getBytes(UTF_8));
  }

  private static Pipeline kafka(boolean rollup) {
    return Readings.pipeline("kafka", Readings.KAFKA + "," + Readings.JSON, rollup);
  }

  private static final class Spec implements LiveSpec {
    private Pipeline pipeline = kafka(true);
    private Long openEpoch;
    private long requests;

    @Override
    public LiveStream told() {
      return new LiveStream(openEpoch, 0, new LiveStream.Requests(requests, 0, 0));
    }

    @Override
    public PipelineId id() {
      return ID;
    }

    @Override
    public Pipeline pipeline() {
      return pipeline;
    }

    @Override
    public void refresh() {}

    @Override
    public RetryPolicy waitingFor(String server) {
      return new ReportingRetryPolicy(new Problems(line -> {}), server, () -> false);
    }
  }
}
