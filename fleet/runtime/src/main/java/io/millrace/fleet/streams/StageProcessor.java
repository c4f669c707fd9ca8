package io.millrace.fleet.streams;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Stage} as a Streams processor, and checkpoints after each record. */
final class StageProcessor implements Processor<byte[], byte[], byte[], Outgoing> {
  private static final PipelineId NO_PIPELINE = PipelineId.stream("");

  private final StageTopology host;
  private final AppSpec app;
  private final AppSpec.Input input;
  private final String storeName;
  private @Nullable Running running;
  private @Nullable Long bulkFrom;

  private record Running(
      ProcessorContext<byte[], Outgoing> context, StreamsContext task, Stage stage) {}

  StageProcessor(StageTopology host, AppSpec app, AppSpec.Input input, String storeName) {
    this.host = host;
    this.app = app;
    this.input = input;
    this.storeName = storeName;
  }

  @Override
  public void init(ProcessorContext<byte[], Outgoing> context) {
    StreamsContext task =
        new StreamsContext(context, host.topics(), host.clock(), host.pace(), storeName);
    bulkFrom = null;
    running = new Running(context, task, input.stages().apply(task));
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Running current = requireNonNull(running);
    RecordMetadata at = current.context.recordMetadata().orElseThrow();
    TopicPartition partition = new TopicPartition(at.topic(), at.partition());
    long next = at.offset() + 1;
    boolean deletion = record.key() != null && record.value() == null;
    Frame frame =
        deletion ? null : decode(record.value(), partition + "@" + at.offset(), current.task);
    if (frame != null) {
      if (frame.message() instanceof Message.Tick) {
        current.task.tickArrived();
      } else if (frame.message() instanceof Message.Packed packed && packed.origin() == null) {
        next = packed.nextOffset();
      }
      current.stage.handle(frame, at.offset());
      if (frame.message() instanceof Message.Run run) {
        bulkFrom = run.live() != null ? null : requireNonNullElse(bulkFrom, at.offset());
        host.metrics()
            .counter("millrace.stage.events", "stage", app.name())
            .increment((double) run.events());
      }
    }
    long keepFrom = Math.min(next, current.stage.oldestNeeded());
    current.task.put(
        Topic.CHECKPOINTS,
        Checkpoint.key(app.checkpointScope(), partition),
        new Checkpoint(at.topic(), at.partition(), next, keepFrom, 0, bulkFrom));
    current.task.handled();
  }

  @Override
  public void close() {
    if (running != null) {
      running.stage.close();
      running = null;
    }
  }

  /** A record that is not the fleet's is set aside, so that it cannot stop every datasource. */
  private @Nullable Frame decode(byte @Nullable [] value, String origin, StageContext task) {
    try {
      return Frame.decode(value);
    } catch (IllegalArgumentException e) {
      String reason = String.valueOf(e.getMessage());
      byte[] bytes = requireNonNullElse(value, new byte[0]);
      task.reject(Reject.internal(NO_PIPELINE, new Findings.Reject(origin, reason), 0, bytes));
      host.problems()
          .report("unreadable record", origin + " was moved to the rejects topic: " + reason);
      return null;
    }
  }
}
