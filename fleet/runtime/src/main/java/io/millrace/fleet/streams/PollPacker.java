package io.millrace.fleet.streams;

import io.millrace.fleet.protocol.Message.Packed.Lag;
import io.millrace.fleet.protocol.Pack;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Makes one record of each partition's share of a poll.
 *
 * <p>Streams costs microseconds for each record, and commits only between records. So a pack is
 * cheap, and no half-built block is ever held across a commit. A pack takes its first record's
 * offset, which is where Streams resumes if the pack is not processed.
 */
public final class PollPacker implements AppSpec.Packer {
  private static final long FAR_RECORDS = 1_000_000;

  private final Set<TopicPartition> behind = new HashSet<>();
  private final BooleanSupplier wantsEnvelopes;

  public PollPacker(BooleanSupplier wantsEnvelopes) {
    this.wantsEnvelopes = wantsEnvelopes;
  }

  @Override
  public ConsumerRecords<byte[], byte[]> pack(
      ConsumerRecords<byte[], byte[]> polled, Function<TopicPartition, OptionalLong> lags) {
    Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> packs = new HashMap<>();
    for (TopicPartition partition : polled.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
      Lag lag = classify(partition, lags.apply(partition).orElse(0), records.size());
      packs.put(
          partition,
          List.of(
              new ConsumerRecord<>(
                  partition.topic(),
                  partition.partition(),
                  records.get(0).offset(),
                  null,
                  Pack.encode(records, lag, null, wantsEnvelopes.getAsBoolean()))));
    }
    return new ConsumerRecords<>(packs, polled.nextOffsets());
  }

  /** A backlog starts when more is left than a poll took, and ends when nothing is. */
  public Lag classify(TopicPartition partition, long left, int taken) {
    if (left > taken) {
      behind.add(partition);
    }
    // The last offset of a transactional topic is a marker, which no poll returns.
    if (left <= 1) {
      return behind.remove(partition) ? Lag.JUST_CAUGHT_UP : Lag.LIVE;
    }
    if (!behind.contains(partition)) {
      return Lag.LIVE;
    }
    return left > FAR_RECORDS ? Lag.FAR_BEHIND : Lag.BEHIND;
  }
}
