package io.millrace.fleet.stage;

import io.millrace.columns.Json;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * What a {@link Stage} can do: send, store, tell the time and be woken. All that it sends and
 * stores commits in one transaction with the offset of the record that it is handling.
 */
public interface StageContext {
  /** The partition of its input that the stage handles. */
  int partition();

  int partitions(Topic topic);

  Clock clock();

  /** Sends to the partition that a number falls on, counting round and round. */
  void send(Topic topic, long slot, Message message, byte... payload);

  /** Sets a key of a compacted topic. */
  void put(Topic table, String key, Object value);

  void reject(Reject reject);

  /** Commits after this record, because something is waiting for what it sent. */
  void commitSoon();

  /** Lets this record wait a few seconds for its commit, because nothing waits for what it sent. */
  default void commitLater() {}

  /**
   * Has a {@link Message.Tick} arrive on the stage's own partition whenever there is work.
   *
   * <p>A timer must not do the work itself. Only a transaction that carries input offsets fences a
   * member that was frozen while its partition moved, so what a timer sends could commit twice.
   */
  void tickWhen(Topic input, BooleanSupplier hasWork);

  /** The state of the stage's partition, which follows it to whichever replica has it. */
  KeyValues state();

  default void broadcast(Topic topic, Message message) {
    for (int partition = 0; partition < partitions(topic); partition++) {
      send(topic, partition, message);
    }
  }

  /** Tells the coordinator of the report's datasource. */
  default void report(Report report) {
    send(Topic.REPORTS, Topic.slotOf(report.id().datasource()), report);
  }

  /** Whether a datasource's reports go to this partition. */
  default boolean coordinates(String datasource) {
    return Topic.partitionOf(datasource, partitions(Topic.REPORTS)) == partition();
  }

  /** Answers the coordinator that began an audit. */
  default void answer(Message.Audit audit, Hop hop, Map<String, Long> held, Set<EpochId> epochs) {
    send(
        Topic.REPORTS,
        audit.coordinator(),
        new Message.Audited(audit.audit(), hop, partition(), held, epochs));
  }

  /** The values of one kind in the state, as JSON. */
  default <T> PrefixedStore<T> store(String name, Class<T> type) {
    return new PrefixedStore<>(state(), name, Json::write, json -> Json.read(json, type));
  }

  default PrefixedStore<byte[]> binaryStore(String name) {
    return new PrefixedStore<>(state(), name, bytes -> bytes, bytes -> bytes);
  }
}
