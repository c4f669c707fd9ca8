package io.millrace.writer;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.EncodedBlock;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.wire.Frame;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A scratch copy of a round's blocks, from which columns can be read in any order. */
final class Spool implements Closeable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final FileChannel file;
  private final Map<Long, Long> positions = new HashMap<>();

  Spool(Path folder) throws IOException {
    // Where the system allows, the file has no name from now on, so a killed process leaves
    // nothing.
    file =
        FileChannel.open(
            Files.createDirectories(folder).resolve(UUID.randomUUID() + ".spool"),
            StandardOpenOption.CREATE_NEW,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
  }

  /** Copies the round's blocks from their topic, in one pass. */
  void fill(KafkaConsumer<byte[], byte[]> consumer, Round round) throws IOException {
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
          positions.put(record.offset(), file.position());
          append(Frame.decode(record.value()).payload());
        }
        giveUp = Instant.now().plus(PATIENCE);
      }
      // What the consumer has passed without returning was deleted by someone else.
      wanted.headSet(consumer.position(partition)).clear();
    }
  }

  boolean has(Staged block) {
    return positions.containsKey(block.offset());
  }

  /** Failures to read are {@link UncheckedIOException}s. */
  EncodedBlock.Source source(Staged block) {
    long start = requireNonNull(positions.get(block.offset()));
    return (offset, length) -> {
      Objects.checkFromIndexSize(offset, length, block.bytes());
      ByteBuffer bytes = ByteBuffer.allocate(length);
      try {
        while (bytes.hasRemaining()) {
          if (file.read(bytes, start + offset + bytes.position()) < 0) {
            throw new EOFException();
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return bytes.flip();
    };
  }

  private void append(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
