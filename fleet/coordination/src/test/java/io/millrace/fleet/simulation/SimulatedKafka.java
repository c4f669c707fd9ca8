package io.millrace.fleet.simulation;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Partitions and transactions. A record takes its offset when it is sent, and a reader waits at the
 * first one whose transaction is open.
 */
final class SimulatedKafka {
  static final int PARTITIONS = 2;

  private final Map<Topic, List<List<Entry>>> logs = new EnumMap<>(Topic.class);

  private final ListMultimap<String, Told> told = ArrayListMultimap.create();

  private record Told(LiveStream value, Transaction transaction) {}

  enum Outcome {
    OPEN,
    COMMITTED,
    ABORTED
  }

  static final class Transaction {
    Outcome outcome = Outcome.OPEN;
  }

  record Entry(Frame frame, Transaction transaction) {}

  List<Entry> log(Topic topic, long slot) {
    return logs.computeIfAbsent(
            topic, same -> Stream.<List<Entry>>generate(ArrayList::new).limit(PARTITIONS).toList())
        .get(Math.floorMod(slot, PARTITIONS));
  }

  void send(Transaction transaction, Topic topic, long slot, Message message, byte[] payload) {
    log(topic, slot).add(new Entry(new Frame(message, ByteBuffer.wrap(payload)), transaction));
  }

  void put(Transaction transaction, String datasource, LiveStream value) {
    told.put(datasource, new Told(value, transaction));
  }

  /** A stream's open epoch, as it is known to a reader that is some records behind. */
  Long openEpoch(String datasource, int behind) {
    return Lists.reverse(told.get(datasource)).stream()
        .filter(each -> each.transaction.outcome == Outcome.COMMITTED)
        .skip(behind)
        .findFirst()
        .map(each -> each.value.epoch())
        .orElse(null);
  }

  void tell(String datasource, Message message, byte... payload) {
    send(Topic.REPORTS, Topic.slotOf(datasource), message, payload);
  }

  /** Sends outside any transaction, as the API and publishers do. */
  void send(Topic topic, long slot, Message message, byte... payload) {
    Transaction none = new Transaction();
    none.outcome = Outcome.COMMITTED;
    send(none, topic, slot, message, payload);
  }
}
