package io.millrace.system.benchmarks;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.math.Quantiles;
import io.millrace.cli.EmbeddedBroker;
import io.millrace.fleet.kafka.Broker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;

/** What it costs the embedded broker to sync each append. {@code make bench-sync} runs it. */
class SyncBench {
  private static final int EVENT_BYTES = 200;
  private static final int EVENTS = 500_000;
  private static final int SINGLES = 1_000;

  @Test
  void measure() throws IOException {
    // The first two rounds warm the JVM up.
    for (int round = 0; round < 6; round++) {
      boolean synced = round % 2 == 1;
      Path folder = Files.createTempDirectory(Path.of("target"), "broker");
      try (EmbeddedBroker broker =
          new EmbeddedBroker(folder, 0, synced ? Map.of() : EmbeddedBroker.UNSYNCED)) {
        String figures =
            String.join("; ", singles(broker), bulk(broker, 16 << 10), bulk(broker, 512 << 10));
        if (round > 1) {
          System.out.println((synced ? "synced:   " : "unsynced: ") + figures);
        }
      } finally {
        MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    }
  }

  private static String singles(EmbeddedBroker broker) {
    double[] millis = new double[SINGLES];
    try (Producer<byte[], byte[]> producer = producer(broker, 16 << 10, 0)) {
      for (int i = 0; i < SINGLES; i++) {
        long start = System.nanoTime();
        Broker.await(producer.send(event()));
        millis[i] = (System.nanoTime() - start) / 1e6;
      }
    }
    return "one event %.1f ms, at the 99th percentile %.1f ms"
        .formatted(
            Quantiles.median().compute(millis), Quantiles.percentiles().index(99).compute(millis));
  }

  /** The CPU is that of the broker and the producer together. */
  private static String bulk(EmbeddedBroker broker, int batchBytes) {
    ProducerRecord<byte[], byte[]> event = event();
    Duration cpu = cpu();
    long start = System.nanoTime();
    try (Producer<byte[], byte[]> producer = producer(broker, batchBytes, 5)) {
      for (int i = 1; i < EVENTS; i++) {
        var unused = producer.send(event);
      }
      Broker.await(producer.send(event));
    }
    return "batches of %d KiB %,.0f events/s, %.1f CPU-s per million"
        .formatted(
            batchBytes >> 10,
            EVENTS * 1e9 / (double) (System.nanoTime() - start),
            (double) cpu().minus(cpu).toMillis() * 1e3 / EVENTS);
  }

  private static ProducerRecord<byte[], byte[]> event() {
    return new ProducerRecord<>("events", new byte[EVENT_BYTES]);
  }

  private static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  private static Producer<byte[], byte[]> producer(EmbeddedBroker broker, int batch, int linger) {
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", broker.address(), "batch.size", batch, "linger.ms", linger),
        new ByteArraySerializer(),
        new ByteArraySerializer());
  }
}
