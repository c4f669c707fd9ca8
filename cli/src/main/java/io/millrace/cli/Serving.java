package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.health.Probes;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The Quarkus side of a {@link LocalServer}, in which all the services are beans. */
@Singleton
@Unremovable
public final class Serving implements QuarkusApplication {
  /** Quarkus makes this bean itself, so the work cannot be passed to it. */
  private static final AtomicReference<Work> WORK = new AtomicReference<>(() -> {});

  private static final AtomicReference<@Nullable Exception> FAILURE = new AtomicReference<>();

  interface Work {
    void run() throws IOException;
  }

  /** Starts Quarkus, does the work, and stops it. Returns the exit status. */
  static int around(LocalSettings settings, Work work) throws IOException {
    QuarkusSettings.give(settings);
    WORK.set(work);
    AtomicInteger status = new AtomicInteger();
    Quarkus.run(Serving.class, (code, failure) -> status.set(code));
    Exception failure = FAILURE.get();
    if (failure != null) {
      Throwables.throwIfInstanceOf(failure, IOException.class);
      Throwables.throwIfUnchecked(failure);
    }
    return status.get();
  }

  private final Probes probes;

  Serving(Probes probes) {
    this.probes = probes;
  }

  @Override
  public int run(String... args) {
    while (!probes.hasStarted()) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    }
    try {
      requireNonNull(WORK.get()).run();
    } catch (IOException | RuntimeException e) {
      FAILURE.set(e);
    }
    return 0;
  }
}
