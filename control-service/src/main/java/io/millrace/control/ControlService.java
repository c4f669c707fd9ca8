package io.millrace.control;

import io.millrace.edge.ApiGuard;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.process.Lifecycle;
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
  private static final Duration METRICS_PERIOD = Duration.ofSeconds(10);

  private final Rates rates;
  private final History history;

  public ControlService(Rates rates, History history) {
    this.rates = rates;
    this.history = history;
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
    Lifecycle lifecycle = fleet.lifecycle();
    fleet
        .settings()
        .specsDir()
        .map(
            folder ->
                new SpecFolder(
                    fleet.specs(),
                    fleet.problems(),
                    fleet.client(),
                    fleet.plugins(),
                    fleet.submitters(),
                    folder))
        .ifPresent(folder -> lifecycle.every("spec folder", Duration.ofSeconds(5), folder));
    OffsetMoves moves =
        new OffsetMoves(
            fleet.specs(),
            fleet.problems(),
            fleet.clock(),
            fleet.streamOffsets(),
            fleet.client(),
            fleet.offsetWriter(),
            fleet.rejectsUpgrade());
    lifecycle.every("offset moves", OffsetMoves.PERIOD, moves::finishAbandoned);
    Ledgers ledgers = new Ledgers(fleet.client(), fleet.realtimeServers(), fleet.specs());
    Lags lags =
        new Lags(
            fleet.client(),
            fleet.specs(),
            fleet.streamTopics(),
            fleet.streamOffsets(),
            fleet.broker());
    lifecycle.every(
        "ledger metrics",
        METRICS_PERIOD,
        new LedgerMetrics(fleet.clock(), ledgers, lags, fleet.metrics(), rates, history));
    lifecycle.every(
        "live metrics",
        METRICS_PERIOD,
        new LiveMetrics(
            ledgers::liveStreams,
            () -> fleet.realtimeServers().alive().values(),
            fleet.liveStreams()::values,
            fleet.metrics()));
  }
}
