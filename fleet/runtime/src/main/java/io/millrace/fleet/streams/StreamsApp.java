package io.millrace.fleet.streams;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running Streams application. When it fails it says why, waits, and starts again. */
public final class StreamsApp implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamsApp.class);
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(20);

  /** An application that runs for this long after a failure has got past it. */
  private static final Duration RECOVERY = Duration.ofSeconds(5);

  private final AppSpec spec;
  private final StreamsFactory factory;
  private final Problems problems;
  private final Lifecycle lifecycle;
  private final BooleanSupplier mustLeave;
  private final Consumer<StreamsApp> onClose;
  private final AtomicInteger failures = new AtomicInteger();
  private @Nullable KafkaStreams streams;
  private boolean paused;
  private volatile boolean working;
  private volatile boolean closed;

  StreamsApp(
      AppSpec spec,
      StreamsFactory factory,
      Problems problems,
      Lifecycle lifecycle,
      BooleanSupplier mustLeave,
      Consumer<StreamsApp> onClose) {
    this.spec = spec;
    this.factory = factory;
    this.problems = problems;
    this.lifecycle = lifecycle;
    this.mustLeave = mustLeave;
    this.onClose = onClose;
  }

  /** Closes applications side by side, since each spends its time waiting. */
  public static void closeAll(Collection<StreamsApp> apps) {
    List<Thread> closers =
        apps.stream().map(app -> new Thread(app::close, "millrace-close")).toList();
    closers.forEach(Thread::start);
    closers.forEach(Uninterruptibles::joinUninterruptibly);
  }

  public AppSpec spec() {
    return spec;
  }

  /** True from its first assignment until it fails. Rebalancing and restoring count as working. */
  public boolean isWorking() {
    return working;
  }

  /** True from the death of its thread until another has its partitions. */
  public boolean hasDied() {
    return !working && failures.get() > 0;
  }

  synchronized void start() {
    if (closed) {
      return;
    }
    try {
      streams = factory.create(spec);
      streams.setUncaughtExceptionHandler(
          failure -> {
            failed(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
          });
      streams.setStateListener((state, previous) -> entered(state));
      setPaused(paused);
      streams.start();
    } catch (IOException | RuntimeException e) {
      failed(e);
      entered(KafkaStreams.State.ERROR);
    }
  }

  synchronized void setPaused(boolean pause) {
    paused = pause;
    if (streams != null && paused != streams.isPaused()) {
      if (paused) {
        streams.pause();
      } else {
        streams.resume();
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    stop();
    problems.clear(spec.name());
    onClose.accept(this);
  }

  private synchronized void stop() {
    if (streams != null) {
      // A static member would keep its partitions until its session timed out.
      boolean leave = closed && mustLeave.getAsBoolean();
      streams.close(new KafkaStreams.CloseOptions().timeout(CLOSE_PATIENCE).leaveGroup(leave));
      streams = null;
    }
  }

  private void failed(Throwable failure) {
    working = false;
    if (!closed) {
      if (failures.incrementAndGet() == 1) {
        LOG.info("{} failed", spec.name(), failure);
      }
      problems.retrying(spec.name(), failure);
    }
  }

  private void entered(KafkaStreams.State state) {
    int failuresSoFar = failures.get();
    if (state == KafkaStreams.State.RUNNING) {
      working = true;
      lifecycle.after(
          RECOVERY,
          () -> {
            if (working && failures.compareAndSet(failuresSoFar, 0)) {
              problems.clear(spec.name());
            }
          });
    } else if (state == KafkaStreams.State.ERROR) {
      working = false;
      lifecycle.after(
          Backoff.after(Math.max(1, failuresSoFar)),
          () -> {
            stop();
            start();
          });
    }
  }
}
