package io.millrace.fleet.testing;

import com.google.common.collect.Maps;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.fleet.streams.CommitPace;
import io.millrace.fleet.streams.StageTopology;
import io.millrace.fleet.streams.TopicLayout;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.test.TestRecord;

/**
 * Runs a stage in its real topology, on a set clock and with no broker. Each topic has one
 * partition. What the stage sends to its own input, such as a tick, it handles at once.
 */
public final class StageDriver implements AutoCloseable {
  private static final TopicLayout TOPICS =
      new TopicLayout(
          Maps.toMap(EnumSet.allOf(Topic.class), topic -> topic.nameIn("test")),
          Maps.toMap(EnumSet.allOf(Topic.class), topic -> 1),
          Map.of());

  public final SetClock clock = new SetClock();
  public final Problems problems = new Problems(line -> {});
  public final MeterRegistry metrics = new SimpleMeterRegistry();

  private final Map<Topic, List<TestRecord<byte[], byte[]>>> written = new EnumMap<>(Topic.class);
  private final Map<Long, Frame> handled = new ConcurrentHashMap<>();
  private final Path folder;
  private TopologyTestDriver driver;
  private TestInputTopic<byte[], byte[]> input;
  private Supplier<Stage> stages;
  private Stage stage;
  private boolean restarting;

  public StageDriver(Path folder) {
    this.folder = folder;
  }

  public void start(Topic topic, Function<StageContext, Stage> stages) {
    start(TOPICS.name(topic), stages);
  }

  public void start(String topic, Function<StageContext, Stage> maker) {
    AppSpec.Input spec =
        new AppSpec.Input(
            List.of(topic),
            true,
            context -> {
              stages = () -> maker.apply(context);
              stage = stages.get();
              return new Recorder();
            });
    Properties config = new Properties();
    config.put(StreamsConfig.STATE_DIR_CONFIG, folder.resolve("state").toString());
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    driver =
        new TopologyTestDriver(
            new StageTopology(
                    TOPICS, problems, metrics, clock, new CommitPace(Duration.ofSeconds(1), clock))
                .of(AppSpec.shared("test", spec)),
            config,
            clock.instant());
    input = driver.createInputTopic(topic, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** The next record goes to a new stage that has only the stored state, as after a move. */
  public void restart() {
    restarting = true;
  }

  public void send(Message message, byte... payload) {
    send(Frame.encode(message, payload));
  }

  public void send(Frame frame) {
    send(frame.message(), frame.payloadBytes());
  }

  public void send(byte[] record) {
    input.pipeInput(record);
  }

  /** Moves the clock, and lets the stage's timer fire once. */
  public void advance(Duration time) {
    clock.advance(time);
    driver.advanceWallClockTime(time);
  }

  /** The record at an offset of the stage's input. Any thread may ask. */
  public Frame inputAt(long offset) {
    return handled.get(offset);
  }

  /** All that has been written to a topic so far. */
  public List<TestRecord<byte[], byte[]>> records(Topic topic) {
    List<TestRecord<byte[], byte[]>> all =
        written.computeIfAbsent(topic, same -> new ArrayList<>());
    all.addAll(
        driver
            .createOutputTopic(
                TOPICS.name(topic), new ByteArrayDeserializer(), new ByteArrayDeserializer())
            .readRecordsToList());
    return List.copyOf(all);
  }

  public List<Frame> frames(Topic topic) {
    return records(topic).stream().map(record -> Frame.decode(record.value())).toList();
  }

  public <T extends Message> List<T> messages(Topic topic, Class<T> type) {
    return frames(topic).stream()
        .map(Frame::message)
        .filter(type::isInstance)
        .map(type::cast)
        .toList();
  }

  public <T extends Report> List<T> reports(PipelineId id, Class<T> type) {
    return messages(Topic.REPORTS, type).stream().filter(report -> report.id().equals(id)).toList();
  }

  /** The sum of all that was reported of a pipeline. */
  public long count(PipelineId id, Counter counter) {
    return reports(id, Report.class).stream()
        .mapToLong(report -> report.counts().get(counter))
        .sum();
  }

  @Override
  public void close() {
    if (driver != null) {
      driver.close();
    }
  }

  private final class Recorder implements Stage {
    @Override
    public void handle(Frame frame, long offset) {
      if (restarting) {
        restarting = false;
        stage.close();
        stage = stages.get();
      }
      handled.put(offset, frame);
      stage.handle(frame, offset);
    }

    @Override
    public long oldestNeeded() {
      return stage.oldestNeeded();
    }

    @Override
    public void close() {
      stage.close();
    }
  }
}
