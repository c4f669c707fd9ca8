package io.millrace.system.realdruid;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.system.fixtures.Checkout;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Looks at something again and again on another thread, until it is closed. A failure ends it. */
final class Watch<T> implements AutoCloseable {
  private final List<Look<T>> looks = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Void> watcher;
  private volatile boolean closed;

  record Look<T>(Instant at, T seen) {}

  Watch(Duration pause, Supplier<T> look) {
    watcher =
        CompletableFuture.runAsync(
            () -> {
              while (!closed) {
                T seen = look.get();
                looks.add(new Look<>(Instant.now(), seen));
                Uninterruptibles.sleepUninterruptibly(pause);
              }
            },
            task -> new Thread(task).start());
  }

  List<Look<T>> looks() {
    return List.copyOf(looks);
  }

  void await(String what, Predicate<T> condition) {
    Checkout.eventually(what)
        .failFast(watcher::isDone)
        .until(() -> condition.test(Iterables.getLast(looks).seen));
  }

  @Override
  public void close() {
    closed = true;
    watcher.join();
  }
}
