package io.millrace.realtime;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.millrace.druid.view.RowStore;
import io.millrace.realtime.follow.BlockFeed;
import io.millrace.realtime.hold.Holding;
import io.millrace.realtime.share.Holdings;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Keeps the metrics of what a replica holds up to date. */
final class HoldingGauges implements Runnable {
  private final Holdings holdings;
  private final Map<MultiGauge, ToLongFunction<Holding.Summary>> gauges;

  HoldingGauges(MeterRegistry metrics, Holdings holdings, BlockFeed feed, RowStore store) {
    this.holdings = holdings;
    metrics.gauge("millrace.realtime.lag.seconds", feed, each -> each.behind().toMillis() / 1000.0);
    metrics.gauge("millrace.realtime.bytes", store, RowStore::diskBytes);
    metrics.gauge("millrace.realtime.cached.bytes", store, RowStore::cachedBytes);
    // An alert sees a first failure only if its series was there before.
    Stream.of("ok", "failed")
        .forEach(outcome -> metrics.counter("millrace.realtime.queries", "outcome", outcome));
    gauges =
        Map.of(
            MultiGauge.builder("millrace.realtime.rows").register(metrics), Holding.Summary::rows,
            MultiGauge.builder("millrace.realtime.segments").register(metrics),
                Holding.Summary::openSegments,
            MultiGauge.builder("millrace.realtime.handoff.seconds").register(metrics),
                summary -> summary.awaitingHandOff().toSeconds());
  }

  @Override
  public void run() {
    Map<String, Holding.Summary> summaries = holdings.summaries();
    gauges.forEach(
        (gauge, value) ->
            gauge.register(
                summaries.entrySet().stream()
                    .<MultiGauge.Row<?>>map(
                        each ->
                            MultiGauge.Row.of(
                                Tags.of("datasource", each.getKey()),
                                value.applyAsLong(each.getValue())))
                    .toList(),
                true));
  }
}
