package io.millrace.fleet.process;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.stage.Problems;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process's timers, and the resources that it closes when it stops. */
public final class Lifecycle implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);

  private final Problems problems;
  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(
          8, new ThreadFactoryBuilder().setNameFormat("millrace-timer-%d").setDaemon(true).build());
  private final Deque<Runnable> farewells = new ConcurrentLinkedDeque<>();
  private volatile boolean closing;

  public Lifecycle(Problems problems) {
    this.problems = problems;
  }

  /** Repeats a task. While it fails, that is one of the process's problems. */
  public void every(String subject, Duration period, Runnable task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
            problems.clear(subject);
          } catch (RuntimeException e) {
            LOG.debug("{} failed", subject, e);
            // When the broker is lost everything times out, and that is said once.
            if (!closing && !(e instanceof RetriableException)) {
              problems.retrying(subject, e);
            }
          }
        };
    var unused =
        timers.scheduleWithFixedDelay(guarded, 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Runs a task once, unless the process stops first. */
  public void after(Duration delay, Runnable task) {
    try {
      var unused = timers.schedule(task, delay.toMillis(), TimeUnit.MILLISECONDS);
    } catch (RejectedExecutionException e) {
      LOG.debug("the process is stopping", e);
    }
  }

  /** Closes a resource when the process stops, the latest first. */
  public <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  /** Does something when the process is told to stop, while all its services still run. */
  public void beforeStopping(Runnable farewell) {
    farewells.push(farewell);
  }

  public boolean isClosing() {
    return closing;
  }

  /** Waits for a server, as one of the process's problems, until the process stops. */
  public ReportingRetryPolicy retryPolicy(String subject, BooleanSupplier wanted) {
    return new ReportingRetryPolicy(problems, subject, () -> !closing && wanted.getAsBoolean());
  }

  /** The first step of an orderly stop. */
  public void takeLeave() {
    for (Runnable farewell = farewells.poll(); farewell != null; farewell = farewells.poll()) {
      try {
        farewell.run();
      } catch (RuntimeException e) {
        LOG.warn("cannot stop in good order", e);
      }
    }
  }

  /** No timer starts anything after this. */
  public void stopTimers() {
    closing = true;
    timers.shutdownNow();
    if (!Uninterruptibles.awaitTerminationUninterruptibly(timers, Duration.ofSeconds(10))) {
      LOG.debug("closing while a timer still runs");
    }
  }

  @Override
  public void close() {
    if (!closing) {
      stopTimers();
    }
    for (AutoCloseable resource = resources.poll(); resource != null; resource = resources.poll()) {
      try {
        resource.close();
      } catch (Exception e) {
        LOG.warn("cannot close {}", resource, e);
      }
    }
  }
}
