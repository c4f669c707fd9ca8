package io.millrace.fleet.streams;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Gap;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Checkpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The consumer under a Streams application. It never guesses where to start.
 *
 * <p>Kafka forgets a group's offsets a week after it empties, and any reset policy would then skip
 * or repeat events. This one resumes from the fleet's own checkpoint, or without one from offset 0,
 * and stops at a gap.
 */
final class CheckpointedConsumer extends KafkaConsumer<byte[], byte[]> {
  private final Broker broker;
  private final Table<Checkpoint> checkpoints;
  private final String scope;
  private final boolean shared;
  private final AppSpec.Packer packer;
  private final UnaryOperator<Duration> waits;

  CheckpointedConsumer(
      Map<String, Object> config,
      Broker broker,
      Table<Checkpoint> checkpoints,
      AppSpec app,
      CommitPace pace) {
    super(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    this.broker = broker;
    this.checkpoints = checkpoints;
    scope = app.checkpointScope();
    shared = app.shared();
    packer = app.packers().get();
    waits = asked -> app.hasTimers() ? Comparators.min(asked, pace.pollWait()) : asked;
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    try {
      return packer.pack(super.poll(waits.apply(timeout)), this::currentLag);
    } catch (NoOffsetForPartitionException e) {
      resume(e.partitions());
      return ConsumerRecords.empty();
    } catch (OffsetOutOfRangeException e) {
      throw gap(e.offsetOutOfRangePartitions());
    }
  }

  @Override
  public long position(TopicPartition partition) {
    try {
      return super.position(partition);
    } catch (NoOffsetForPartitionException e) {
      resume(e.partitions());
      return super.position(partition);
    }
  }

  /** Streams seeks to these after an aborted transaction, and fails if one is missing. */
  @Override
  public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(super.committed(partitions));
    starts(Set.copyOf(Sets.filter(partitions, partition -> offsets.get(partition) == null)))
        .forEach((partition, offset) -> offsets.put(partition, new OffsetAndMetadata(offset)));
    return offsets;
  }

  private void resume(Set<TopicPartition> partitions) {
    starts(partitions).forEach(this::seek);
  }

  private Map<TopicPartition, Long> starts(Set<TopicPartition> partitions) {
    Map<TopicPartition, Long> starts = new HashMap<>();
    if (!partitions.isEmpty()) {
      // Waiting may be for this thread's own transaction. Nothing of an empty partition can be in
      // one.
      Map<String, Checkpoint> known =
          shared && areEmpty(partitions) ? checkpoints.refresh() : checkpoints.refreshFully(scope);
      for (TopicPartition partition : partitions) {
        Checkpoint checkpoint = known.get(Checkpoint.key(scope, partition));
        starts.put(partition, checkpoint == null ? 0 : checkpoint.next());
      }
    }
    return starts;
  }

  private boolean areEmpty(Set<TopicPartition> partitions) {
    return broker
        .offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED)
        .values()
        .stream()
        .allMatch(end -> end == 0);
  }

  private IllegalStateException gap(Map<TopicPartition, Long> wanted) {
    Gap gap = Gap.of(broker, wanted, starts(assignment()));
    return new IllegalStateException(
        shared
            ? gap.describe()
                + " (to go on, set the offsets of group "
                + groupMetadata().groupId()
                + ")"
            : gap.ofStream(Checkpoint.datasourceOf(scope)));
  }
}
