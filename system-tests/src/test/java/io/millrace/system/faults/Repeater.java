package io.millrace.system.faults;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Repeats tasks beside a test, each on a thread of its own, whether or not they fail. */
final class Repeater implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();

  interface Task {
    void run() throws Exception;
  }

  void every(Duration pause, Task task) {
    threads.execute(
        () -> {
          while (!threads.isShutdown()) {
            try {
              task.run();
            } catch (Exception | AssertionError e) {
              System.out.println("a repeated task failed: " + e);
            }
            Uninterruptibles.sleepUninterruptibly(pause);
          }
        });
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
