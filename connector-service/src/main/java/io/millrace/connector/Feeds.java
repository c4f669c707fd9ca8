package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Source;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a thread running for each stream that has a {@link Feed}. */
final class Feeds implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feeds.class);
  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  private final Fleet fleet;
  private final Inboxes inboxes;
  private final Supplier<Replicas> replicas;
  private final Map<StoredSpec, Thread> running = new ConcurrentHashMap<>();

  Feeds(Fleet fleet, Supplier<Replicas> replicas) {
    this.fleet = fleet;
    this.replicas = replicas;
    inboxes = new Inboxes(fleet);
  }

  /** Any change of a stream starts its feed anew. */
  void reconcile(List<StoredSpec> streams) {
    for (StoredSpec stale : Set.copyOf(Sets.difference(running.keySet(), Set.copyOf(streams)))) {
      requireNonNull(running.remove(stale)).interrupt();
    }
    for (StoredSpec stream : streams) {
      Feed feed = running.containsKey(stream) ? null : feedOf(stream);
      if (feed != null) {
        Thread thread =
            new Thread(
                () -> keepRunning("source of " + stream.id().datasource(), feed), "millrace-feed");
        thread.setDaemon(true);
        running.put(stream, thread);
        thread.start();
      }
    }
  }

  @Override
  public void close() {
    running.values().forEach(Thread::interrupt);
    running
        .values()
        .forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, Duration.ofSeconds(5)));
  }

  private @Nullable Feed feedOf(StoredSpec stream) {
    Source source = fleet.specs().source(stream);
    if (source instanceof Source.Rabbit queue) {
      return new RabbitFeed(fleet, stream.id(), queue);
    }
    if (source instanceof Source.Flume port) {
      return new FlumeFeed(fleet, inboxes, stream, port);
    }
    return stream.relayed() && source instanceof Source.Kafka kafka
        ? new KafkaRelay(fleet, stream, kafka, replicas.get())
        : null;
  }

  private void keepRunning(String subject, Feed feed) {
    AtomicLong pause = new AtomicLong(100);
    try {
      while (!Thread.currentThread().isInterrupted()) {
        try {
          feed.run(
              () -> {
                pause.set(100);
                fleet.problems().clear(subject);
              });
        } catch (IOException | RuntimeException e) {
          LOG.debug("the {} failed", subject, e);
          if (!Thread.currentThread().isInterrupted()) {
            fleet.problems().retrying(subject, e);
          }
          Thread.sleep(pause.updateAndGet(last -> Math.min(2 * last, LONGEST_PAUSE_MILLIS)));
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("the {} has stopped", subject);
    } finally {
      fleet.problems().clear(subject);
    }
  }
}
