package io.millrace.control;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Moving averages of each stream's counts, per second. Every replica works them out from the same
 * ledger.
 */
@Singleton
public final class Rates {
  private static final ImmutableMap<String, Duration> WINDOWS =
      ImmutableMap.of(
          "1m", Duration.ofMinutes(1), "5m", Duration.ofMinutes(5), "15m", Duration.ofMinutes(15));

  private final Map<PipelineId, Reading> readings = new ConcurrentHashMap<>();

  /** As {@link RowStats}, for each second. */
  public record PerSecond(
      double processed,
      double processedBytes,
      double processedWithError,
      double thrownAway,
      double unparseable) {}

  private record Reading(long millis, double[] totals, Map<String, double[]> averages) {}

  Map<String, PerSecond> of(PipelineId stream) {
    Reading reading = readings.getOrDefault(stream, new Reading(0, new double[5], Map.of()));
    return Maps.toMap(
        WINDOWS.keySet(),
        window -> {
          double[] rates = reading.averages.getOrDefault(window, new double[reading.totals.length]);
          return new PerSecond(rates[0], rates[1], rates[2], rates[3], rates[4]);
        });
  }

  void update(PipelineState state, long now) {
    double[] totals = RowStats.of(state).values();
    Reading last = readings.get(state.id());
    Map<String, double[]> averages = new HashMap<>();
    if (last != null && now > last.millis) {
      WINDOWS.forEach(
          (window, length) -> {
            double[] rates = new double[totals.length];
            Arrays.setAll(rates, i -> (totals[i] - last.totals[i]) * 1_000 / (now - last.millis));
            double[] before = last.averages.getOrDefault(window, rates.clone());
            double kept = Math.exp((double) (last.millis - now) / length.toMillis());
            Arrays.setAll(rates, i -> kept * before[i] + (1 - kept) * rates[i]);
            averages.put(window, rates);
          });
    }
    readings.put(state.id(), new Reading(now, totals, averages));
  }
}
