package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.kafka.Broker;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A stream that is fed all the time, and notes how long its events take to be published. */
final class HealthyStream implements AutoCloseable {
  static final String DATASOURCE = "healthy";

  private final InProcessFleet fleet;
  private final String topic;
  private final Producer<byte[], byte[]> producer;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> feeding;

  /** When each event that is not yet published was sent. One partition keeps them in order. */
  private final Queue<Long> waiting = new ArrayDeque<>();

  private long sent = 1;
  private long published = 1;
  private volatile long longestWait;

  /** Returns once a first event is published, so that starting the fleet is not measured. */
  HealthyStream(InProcessFleet fleet) {
    this.fleet = fleet;
    topic = fleet.newTopic(1);
    producer =
        new KafkaProducer<>(
            fleet.fleet().broker().clientConfig(),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    send(0);
    fleet.submitStream(Gauges.streamSpec(DATASOURCE, topic, InProcessFleet.servers(), true, ""));
    fleet.awaitPublished(DATASOURCE, 1);
    feeding = timer.scheduleWithFixedDelay(this::step, 0, 200, TimeUnit.MILLISECONDS);
  }

  String topic() {
    return topic;
  }

  /** Stops feeding, and returns the longest that any event waited. Each must be stored once. */
  Duration finish() throws IOException, InterruptedException {
    assertThat(feeding.isDone()).as("feeding has failed").isFalse();
    timer.shutdown();
    assertThat(timer.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    Checkout.eventually("the healthy stream's last event")
        .pollInSameThread()
        .until(
            () -> {
              measure();
              return waiting.isEmpty();
            });
    fleet.published(DATASOURCE).assertHolds(LongStream.range(0, sent));
    return Duration.ofNanos(longestWait);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    producer.close();
  }

  private void step() {
    send(sent++);
    waiting.add(System.nanoTime());
    measure();
  }

  private void measure() {
    long stored = fleet.client().ledger(DATASOURCE).orElseThrow().stored();
    for (; published < stored; published++) {
      longestWait = Math.max(longestWait, System.nanoTime() - waiting.remove());
    }
  }

  private void send(long id) {
    Broker.await(producer.send(new ProducerRecord<>(topic, Gauges.event(id).getBytes(UTF_8))));
  }
}
