package io.millrace.writer;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.EncodedBlock;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.window.Staged;
import io.millrace.partition.Scratch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A scratch copy of a round's blocks. */
final class Spool {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Map<Long, EncodedBlock.Source> byOffset = new HashMap<>();

  /** Copies the round's blocks from their topic, in one pass. */
  Spool(KafkaConsumer<byte[], byte[]> consumer, BuildAttempt round, Scratch scratch)
      throws IOException {
    TreeSet<Long> wanted = new TreeSet<>();
    round
        .batches()
        .forEach(batch -> batch.slices().forEach(slice -> wanted.add(slice.block().offset())));
    TopicPartition partition = round.partition();
    consumer.assign(List.of(partition));
    consumer.seek(partition, wanted.first());
    Instant giveUp = Instant.now().plus(PATIENCE);
    while (!wanted.isEmpty()) {
      round.checkCancelled();
      if (Instant.now().isAfter(giveUp)) {
        throw new IOException("cannot read staged blocks from " + partition);
      }
      if (consumer.position(partition) < wanted.first()) {
        consumer.seek(partition, wanted.first());
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (wanted.contains(record.offset())) {
          byOffset.put(record.offset(), scratch.append(Frame.decode(record.value()).payload()));
        }
        giveUp = Instant.now().plus(PATIENCE);
      }
      // What the consumer has passed without returning was deleted by someone else.
      wanted.headSet(consumer.position(partition)).clear();
    }
  }

  boolean has(Staged block) {
    return byOffset.containsKey(block.offset());
  }

  /** Failures to read are {@link UncheckedIOException}s. */
  EncodedBlock.Source source(Staged block) {
    return requireNonNull(byOffset.get(block.offset()));
  }
}
