package io.millrace.fleet.streams;

import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.stage.Problems;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** The Streams applications that this process runs. */
public final class StreamsApps implements AutoCloseable {
  private final StreamsFactory factory;
  private final Problems problems;
  private final Lifecycle lifecycle;
  private final BooleanSupplier mustLeave;
  private final Set<StreamsApp> apps = ConcurrentHashMap.newKeySet();
  private volatile boolean paused;

  /** {@code mustLeave} tells whether a closing application has to be taken out of its group. */
  public StreamsApps(
      StreamsFactory factory, Problems problems, Lifecycle lifecycle, BooleanSupplier mustLeave) {
    this.factory = factory;
    this.problems = problems;
    this.lifecycle = lifecycle;
    this.mustLeave = mustLeave;
  }

  /** Runs an application until it, or the process, is closed. */
  public StreamsApp run(AppSpec spec) {
    StreamsApp app = new StreamsApp(spec, factory, problems, lifecycle, mustLeave, apps::remove);
    apps.add(app);
    app.setPaused(paused);
    app.start();
    return app;
  }

  /** Those that all datasources depend on. */
  public Stream<StreamsApp> shared() {
    return apps.stream().filter(app -> app.spec().shared());
  }

  public void setPaused(boolean pause) {
    paused = pause;
    apps.forEach(app -> app.setPaused(pause));
  }

  @Override
  public void close() {
    StreamsApp.closeAll(List.copyOf(apps));
  }
}
