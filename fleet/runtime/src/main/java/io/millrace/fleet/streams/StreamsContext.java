package io.millrace.fleet.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Json;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.stage.KeyValues;
import io.millrace.fleet.stage.StageContext;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** A stage's context in a Streams task. */
final class StreamsContext implements StageContext {
  private static final Duration TIMER_PERIOD = Duration.ofMillis(100);
  private static final long TICK_PATIENCE_MILLIS = 5_000;

  private final ProcessorContext<byte[], Outgoing> context;
  private final TopicLayout topics;
  private final Clock clock;
  private final CommitPace pace;
  private final String storeName;
  private long tickSentAt;
  private boolean canWait;

  StreamsContext(
      ProcessorContext<byte[], Outgoing> context,
      TopicLayout topics,
      Clock clock,
      CommitPace pace,
      String storeName) {
    this.context = context;
    this.topics = topics;
    this.clock = clock;
    this.pace = pace;
    this.storeName = storeName;
  }

  @Override
  public int partition() {
    return context.taskId().partition();
  }

  @Override
  public int partitions(Topic topic) {
    return topics.partitions(topic);
  }

  @Override
  public Clock clock() {
    return clock;
  }

  @Override
  public void send(Topic topic, long slot, Message message, byte... payload) {
    forward(topic, slot, null, Frame.encode(message, payload), List.of());
  }

  @Override
  public void put(Topic table, String key, Object value) {
    forward(table, Topic.slotOf(key), key.getBytes(UTF_8), Json.write(value), List.of());
  }

  @Override
  public void reject(Reject reject) {
    byte[] key = reject.id().datasource().getBytes(UTF_8);
    reject.parts().forEach(part -> forward(Topic.REJECTS, 0, key, part.value(), part.headers()));
  }

  @Override
  public void commitSoon() {
    context.commit();
  }

  @Override
  public void commitLater() {
    canWait = true;
  }

  @Override
  public void tickWhen(Topic input, BooleanSupplier hasWork) {
    context.schedule(
        TIMER_PERIOD,
        PunctuationType.WALL_CLOCK_TIME,
        now -> {
          if (now - tickSentAt > TICK_PATIENCE_MILLIS && hasWork.getAsBoolean()) {
            tickSentAt = now;
            send(input, partition(), new Message.Tick());
            commitSoon();
          } else if (pace.isDue()) {
            commitSoon();
          }
        });
  }

  @Override
  public KeyValues state() {
    return new RocksKeyValues(context.getStateStore(storeName));
  }

  /** Ends the handling of a record. */
  void handled() {
    if (!canWait) {
      pace.hurry();
    }
    canWait = false;
  }

  void tickArrived() {
    tickSentAt = 0;
  }

  private void forward(
      Topic topic, long slot, byte @Nullable [] key, byte[] value, List<Header> headers) {
    Outgoing outgoing =
        new Outgoing(topics.name(topic), Math.floorMod(slot, partitions(topic)), value);
    Record<byte[], Outgoing> record = new Record<>(key, outgoing, context.currentSystemTimeMs());
    headers.forEach(record.headers()::add);
    context.forward(record);
  }
}
