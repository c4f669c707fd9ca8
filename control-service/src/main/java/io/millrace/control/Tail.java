package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.EncodedBlock;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Topic;
import io.millrace.preview.PreviewRows;
import io.millrace.query.output.OutputFormat;
import io.millrace.query.output.TimedRows;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Follows the blocks that the parsers make of one datasource. It is in no group, and holds up
 * nothing.
 */
final class Tail implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(500);

  private final Broker broker;
  private final Topics topics;
  private final String datasource;
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private boolean closed;

  Tail(Broker broker, Topics topics, String datasource) {
    this.broker = broker;
    this.topics = topics;
    this.datasource = datasource;
  }

  /**
   * The rows that have come since, as JSON lines, and an empty line. The first call only finds the
   * end.
   */
  synchronized String next() {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    if (consumer == null && !closed) {
      open();
    } else if (consumer != null) {
      try (TimedRows printer = new TimedRows(OutputFormat.JSONL.open(lines))) {
        consumer
            .poll(POLL)
            .forEach(record -> print(record, new PreviewRows(printer, Long.MAX_VALUE)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return lines.size() == 0 ? "\n" : lines.toString(UTF_8);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (consumer != null) {
      consumer.close();
      consumer = null;
    }
  }

  private void open() {
    KafkaConsumer<byte[], byte[]> opened =
        broker.newConsumer(
            Map.of(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "latest",
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                200,
                ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
                2 << 20,
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                1));
    consumer = opened;
    opened.assign(
        Stream.of(Topic.PARSED, Topic.ROLLED_UP)
            .flatMap(
                topic ->
                    IntStream.range(0, topics.partitions(topic))
                        .mapToObj(number -> new TopicPartition(topics.name(topic), number)))
            .toList());
    opened.assignment().forEach(opened::position);
  }

  /** Rows that roll up pass both topics, and the others only the second. */
  private void print(ConsumerRecord<byte[], byte[]> record, PreviewRows rows) {
    Frame frame = Frame.decode(record.value());
    if (frame.message() instanceof Message.Run run
        && run.flow().id().datasource().equals(datasource)) {
      EncodedBlock block = EncodedBlock.wrap(frame.payload());
      if (!block.schema().rollup() || record.topic().equals(topics.name(Topic.PARSED))) {
        rows.accept(run.interval(), block);
        rows.finish();
      }
    }
  }
}
