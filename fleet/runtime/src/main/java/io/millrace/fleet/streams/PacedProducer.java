package io.millrace.fleet.streams;

import java.util.Map;
import java.util.concurrent.Future;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The producer under a Streams application. It alone sees changelogs, and every commit. */
final class PacedProducer extends KafkaProducer<byte[], byte[]> {
  private final CommitPace pace;

  PacedProducer(Map<String, Object> config, CommitPace pace) {
    super(config, new ByteArraySerializer(), new ByteArraySerializer());
    this.pace = pace;
  }

  @Override
  public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    pace.sent(ArrayUtils.getLength(record.key()) + ArrayUtils.getLength(record.value()));
    return super.send(record, callback);
  }

  @Override
  public void commitTransaction() {
    super.commitTransaction();
    pace.committed();
  }
}
