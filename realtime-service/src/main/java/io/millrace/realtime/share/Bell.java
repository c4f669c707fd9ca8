package io.millrace.realtime.share;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Lets other threads have a replica take its next step at once. */
public final class Bell implements Runnable {
  private final Semaphore rings = new Semaphore(0);

  @Override
  public void run() {
    rings.release();
  }

  void await(Duration longest) throws InterruptedException {
    var unused = rings.tryAcquire(longest.toMillis(), TimeUnit.MILLISECONDS);
    rings.drainPermits();
  }
}
