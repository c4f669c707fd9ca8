package io.millrace.parser;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Interrupts its thread if that is still at work after a time. Computing takes no notice, so this
 * ends only a wait, such as for a schema registry.
 */
final class WaitLimit implements AutoCloseable {
  private final Thread thread = Thread.currentThread();
  private boolean armed = true;
  private boolean expired;

  WaitLimit(Duration limit) {
    CompletableFuture.delayedExecutor(limit.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(this::expire);
  }

  /** Runs what must never be interrupted, such as sending to Kafka. */
  void exempt(Runnable work) {
    arm(false);
    work.run();
    arm(true);
  }

  @Override
  public void close() {
    arm(false);
  }

  private synchronized void expire() {
    expired = true;
    if (armed) {
      thread.interrupt();
    }
  }

  private synchronized void arm(boolean on) {
    armed = on;
    if (expired && on) {
      thread.interrupt();
    } else if (expired) {
      var unused = Thread.interrupted();
    }
  }
}
