package io.millrace.control;

import com.google.common.collect.Multimaps;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineState;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The ledger, lag and freshness of each datasource, as gauges. Every replica shows the same. */
final class LedgerMetrics implements Runnable {
  private final Clock clock;
  private final Ledgers ledgers;
  private final Lags lags;
  private final MeterRegistry metrics;
  private final Rates rates;
  private final History history;
  private final MultiGauge events;
  private final MultiGauge lag;
  private final MultiGauge waiting;

  LedgerMetrics(
      Clock clock,
      Ledgers ledgers,
      Lags lags,
      MeterRegistry metrics,
      Rates rates,
      History history) {
    this.history = history;
    this.rates = rates;
    this.clock = clock;
    this.ledgers = ledgers;
    this.lags = lags;
    this.metrics = metrics;
    events = gauge("millrace.ledger.events", "Events by what became of them");
    lag = gauge("millrace.lag", "Work that waits for a stage");
    waiting =
        gauge(
            "millrace.freshness.seconds",
            "How long a stream has had events in flight without publishing, but for open segments");
  }

  @Override
  public void run() {
    List<MultiGauge.Row<?>> eventRows = new ArrayList<>();
    List<MultiGauge.Row<?>> waitingRows = new ArrayList<>();
    long now = clock.millis();
    List<PipelineState> all = ledgers.states();
    history.add(all, now);
    Multimaps.index(all, state -> state.id().datasource())
        .asMap()
        .forEach(
            (datasource, states) -> {
              states.stream()
                  .filter(state -> !state.id().isJob())
                  .forEach(stream -> rates.update(stream, now));
              Ledger ledger = ledgers.of(datasource, states);
              Map.of(
                      "read",
                      ledger.read(),
                      "stored",
                      ledger.stored(),
                      "filtered",
                      ledger.filtered(),
                      "rejected",
                      ledger.rejected(),
                      "in_flight",
                      ledger.inFlight(),
                      "queryable",
                      ledger.queryable(),
                      "lost",
                      ledger.lost())
                  .forEach((state, count) -> eventRows.add(row(datasource, count, "state", state)));
              waitingRows.add(row(datasource, History.waitingSeconds(states, now)));
            });
    List<MultiGauge.Row<?>> lagRows = new ArrayList<>();
    lags.byDatasource()
        .forEach(
            (datasource, each) ->
                Map.of(
                        "connector",
                        each.connector(),
                        "parser",
                        each.parser(),
                        "rollup",
                        each.rollup(),
                        "writer",
                        each.writer())
                    .forEach(
                        (stage, count) -> lagRows.add(row(datasource, count, "stage", stage))));
    events.register(eventRows, true);
    waiting.register(waitingRows, true);
    lag.register(lagRows, true);
  }

  private MultiGauge gauge(String name, String description) {
    return MultiGauge.builder(name).description(description).register(metrics);
  }

  private static MultiGauge.Row<?> row(String datasource, long value, String... tags) {
    return MultiGauge.Row.of(Tags.of(tags).and("datasource", datasource), value);
  }
}
