package io.millrace.fleet.health;

import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.streams.StreamsApp;
import io.millrace.fleet.streams.StreamsApps;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** What Kubernetes is told of this process. None fails a pod for what a restart cannot mend. */
public final class Probes {
  private final Startup startup;
  private final BrokerHealth broker;
  private final StreamsApps apps;
  private final List<BooleanSupplier> conditions = new CopyOnWriteArrayList<>();

  public Probes(Startup startup, BrokerHealth broker, StreamsApps apps) {
    this.startup = startup;
    this.broker = broker;
    this.apps = apps;
  }

  /** Adds a service's own condition to {@link #isReady}. */
  public void readyOnlyIf(BooleanSupplier condition) {
    conditions.add(condition);
  }

  /** Whether starting has gone as far as it can. Without a broker it waits, which is no failure. */
  public boolean hasStarted() {
    return startup.isDone() || broker.isLost() || startup.awaitsUpgrade();
  }

  /** False while a shared application's thread is dead, unless a lost broker explains it. */
  public boolean isAlive() {
    return broker.isLost() || apps.shared().noneMatch(StreamsApp::hasDied);
  }

  /**
   * Whether the broker answers and every application that all datasources share is working. A
   * replica that awaits an upgrade is ready, or a rolling one would never get to the others.
   */
  public boolean isReady() {
    return (startup.isDone() || startup.awaitsUpgrade())
        && !broker.isLost()
        && apps.shared().allMatch(StreamsApp::isWorking)
        && conditions.stream().allMatch(BooleanSupplier::getAsBoolean);
  }
}
