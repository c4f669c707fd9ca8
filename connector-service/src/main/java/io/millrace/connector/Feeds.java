package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a thread running for each stream that has a {@link Feed}. */
final class Feeds implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feeds.class);
  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  private final Problems problems;
  private final Function<StreamSpec, Optional<Feed>> feedOf;
  private final Map<StreamSpec, Thread> running = new ConcurrentHashMap<>();

  Feeds(Problems problems, Function<StreamSpec, Optional<Feed>> feedOf) {
    this.problems = problems;
    this.feedOf = feedOf;
  }

  /** Any change of a stream starts its feed anew. */
  void reconcile(List<StreamSpec> streams) {
    for (StreamSpec stale : Set.copyOf(Sets.difference(running.keySet(), Set.copyOf(streams)))) {
      requireNonNull(running.remove(stale)).interrupt();
    }
    for (StreamSpec stream : streams) {
      Feed feed = running.containsKey(stream) ? null : feedOf.apply(stream).orElse(null);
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

  private void keepRunning(String subject, Feed feed) {
    AtomicLong pause = new AtomicLong(100);
    try {
      while (!Thread.currentThread().isInterrupted()) {
        try {
          feed.run(
              () -> {
                pause.set(100);
                problems.clear(subject);
              });
        } catch (IOException | RuntimeException e) {
          LOG.debug("the {} failed", subject, e);
          if (!Thread.currentThread().isInterrupted()) {
            problems.retrying(subject, e);
          }
          Thread.sleep(pause.updateAndGet(last -> Math.min(2 * last, LONGEST_PAUSE_MILLIS)));
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("the {} has stopped", subject);
    } finally {
      problems.clear(subject);
    }
  }
}
