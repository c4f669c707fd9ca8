package io.millrace.system.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.millrace.fleet.kafka.Broker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Measures the longest time for which any partition has had records waiting, and committed none.
 */
final class PauseWatch implements AutoCloseable {
  private final Admin admin;
  private final Map<String, Waiting> waiting = new HashMap<>();
  private final AtomicLong longestMillis = new AtomicLong();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Future<?> sampling;

  private record Waiting(long committed, long since) {}

  PauseWatch(Admin admin, List<String> groups) {
    this.admin = admin;
    sampling =
        timer.scheduleWithFixedDelay(
            () -> groups.forEach(this::sample), 0, 250, TimeUnit.MILLISECONDS);
  }

  /** The longest pause since the last call. */
  double takeLongestSeconds() {
    assertThat(sampling).isNotDone();
    return longestMillis.getAndSet(0) / 1_000.0;
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void sample(String group) {
    Map<TopicPartition, OffsetAndMetadata> committed =
        Broker.await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    var ends =
        Broker.await(
            admin.listOffsets(Maps.toMap(committed.keySet(), any -> OffsetSpec.latest())).all());
    long now = System.currentTimeMillis();
    committed.forEach(
        (partition, offset) -> {
          // A single offset may be only a transaction marker, which nothing has to process.
          boolean hasWork = ends.get(partition).offset() - offset.offset() > 1;
          Waiting state =
              waiting.compute(
                  group + partition,
                  (key, old) ->
                      hasWork && old != null && old.committed == offset.offset()
                          ? old
                          : new Waiting(offset.offset(), now));
          longestMillis.accumulateAndGet(now - state.since, Math::max);
        });
  }
}
