package io.millrace.fleet.simulation;

import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.simulation.SimulatedKafka.Entry;
import io.millrace.fleet.simulation.SimulatedKafka.Outcome;
import io.millrace.fleet.simulation.SimulatedKafka.Transaction;
import io.millrace.fleet.stage.KeyValues;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/** Hosts a stage as Kafka Streams does: its output, state and position commit or abort together. */
final class SimulatedTask implements StageContext, KeyValues {
  private final SimulatedKafka kafka;
  private final Topic input;
  private final int partition;
  private final Clock clock;
  private final Function<StageContext, Stage> stages;
  private final NavigableMap<String, byte[]> state = new TreeMap<>();
  private final Deque<Runnable> undo = new ArrayDeque<>();
  private final Map<String, PipelineState> ledger = new HashMap<>();
  private Transaction transaction = new Transaction();
  private BooleanSupplier hasWork = () -> false;
  private Stage stage;
  private int position;
  private int committedPosition;

  SimulatedTask(
      SimulatedKafka kafka,
      Topic input,
      int partition,
      Clock clock,
      Function<StageContext, Stage> stages) {
    this.kafka = kafka;
    this.input = input;
    this.partition = partition;
    this.clock = clock;
    this.stages = stages;
    stage = stages.apply(this);
  }

  /** Handles the next committed record, and returns whether there was one. */
  boolean poll() {
    List<Entry> log = kafka.log(input, partition);
    while (position < log.size() && log.get(position).transaction().outcome == Outcome.ABORTED) {
      position++;
    }
    if (position == log.size() || log.get(position).transaction().outcome == Outcome.OPEN) {
      return false;
    }
    stage.handle(log.get(position).frame(), position++);
    return true;
  }

  void fireTimer() {
    if (hasWork.getAsBoolean()) {
      send(input, partition, new Message.Tick());
    }
  }

  void commit() {
    transaction.outcome = Outcome.COMMITTED;
    transaction = new Transaction();
    committedPosition = position;
    undo.clear();
  }

  /** The process dies, and another takes the partition over. */
  void crash() {
    transaction.outcome = Outcome.ABORTED;
    transaction = new Transaction();
    position = committedPosition;
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
    stage.close();
    stage = stages.apply(this);
  }

  /** What it has written to the ledger topic. */
  Map<String, PipelineState> ledger() {
    return ledger;
  }

  @Override
  public int partition() {
    return partition;
  }

  @Override
  public int partitions(Topic topic) {
    return SimulatedKafka.PARTITIONS;
  }

  @Override
  public Clock clock() {
    return clock;
  }

  @Override
  public void send(Topic topic, long slot, Message message, byte... payload) {
    kafka.send(transaction, topic, slot, message, payload);
  }

  @Override
  public void put(Topic table, String key, Object value) {
    if (value instanceof LiveStream stream) {
      kafka.put(transaction, key, stream);
    } else {
      set(ledger, key, (PipelineState) value);
    }
  }

  @Override
  public void put(String key, byte[] value) {
    set(state, key, value);
  }

  @Override
  public void reject(Reject reject) {
    throw new UnsupportedOperationException("no simulated stage feeds the rejects topic");
  }

  @Override
  public void commitSoon() {
    // A history decides when each task commits.
  }

  @Override
  public void tickWhen(Topic topic, BooleanSupplier due) {
    hasWork = due;
  }

  @Override
  public KeyValues state() {
    return this;
  }

  @Override
  public byte[] get(String key) {
    return state.get(key);
  }

  @Override
  public void scan(String prefix, Consumer<byte[]> visitor) {
    List.copyOf(state.subMap(prefix, prefix + Character.MAX_VALUE).values()).forEach(visitor);
  }

  private <T> void set(Map<String, T> map, String key, T value) {
    T before = map.get(key);
    undo.push(() -> map.compute(key, (same, now) -> before));
    map.compute(key, (same, now) -> value);
  }
}
