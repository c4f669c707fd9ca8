package io.millrace.fleet.health;

import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.streams.StreamsApp;
import io.millrace.fleet.streams.StreamsApps;

/** What Kubernetes is told of this process. None fails a pod for what a restart cannot mend. */
public record Probes(Startup startup, BrokerHealth broker, StreamsApps apps) {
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
        && apps.shared().allMatch(StreamsApp::isWorking);
  }
}
