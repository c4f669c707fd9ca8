package io.millrace.control;

import io.millrace.edge.ApiGuard;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.time.Duration;

/**
 * What the control service does besides answering: it applies mounted specs, and keeps its metrics.
 */
@Singleton
public final class ControlService implements Service {
  private final Rates rates;
  private final History history;

  public ControlService(Rates rates, History history) {
    this.history = history;
    this.rates = rates;
  }

  void refuseToStartOpen(@Observes @Priority(0) StartupEvent unused, ApiGuard guard) {
    guard
        .lockout()
        .ifPresent(
            reason -> {
              throw new IllegalStateException(reason);
            });
  }

  @Override
  public void start(Fleet fleet) {
    fleet
        .settings()
        .specsDir()
        .ifPresent(
            folder ->
                fleet.every("spec folder", Duration.ofSeconds(5), new SpecFolder(fleet, folder)));
    fleet.every("offset moves", Duration.ofSeconds(2), () -> OffsetMoves.finishAbandoned(fleet));
    fleet.every("ledger metrics", Duration.ofSeconds(10), new LedgerMetrics(fleet, rates, history));
  }
}
