package io.millrace.fleet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.storage.SafeNames;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Checks and writes as one step, whatever other processes do. The subject names the transaction, so
 * starting one fences any other that has made its check and has not yet committed.
 */
public record ConditionalWriter(Broker broker, String fleet) {
  private static final int MAX_ATTEMPTS = 8;
  private static final int TRANSACTION_MILLIS = 10_000;

  /** Writes to a topic of one partition, or throws what the check throws. */
  public void write(String topic, String key, byte[] value, Precondition precondition) {
    Map<String, Object> config =
        Map.of(
            ProducerConfig.TRANSACTIONAL_ID_CONFIG,
            fleet + ".submit." + SafeNames.of(precondition.subject()),
            ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
            TRANSACTION_MILLIS);
    for (int attempt = 1; ; attempt++) {
      try (Producer<byte[], byte[]> producer = broker.newProducer(config)) {
        producer.initTransactions();
        precondition.check().run();
        producer.beginTransaction();
        Broker.await(producer.send(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value)));
        producer.commitTransaction();
        return;
      } catch (TimeoutException | InterruptException e) {
        throw e;
      } catch (KafkaException fenced) {
        if (attempt == MAX_ATTEMPTS) {
          throw fenced;
        }
        // Starting again at once would fence the other in turn.
        Uninterruptibles.sleepUninterruptibly(
            Duration.ofMillis(ThreadLocalRandom.current().nextLong(200, 600) * attempt));
      }
    }
  }
}
