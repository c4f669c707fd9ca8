package io.millrace.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import org.junit.jupiter.api.Test;

class RatesTest {
  private static final PipelineId WEIR = PipelineId.stream("weir");

  private final Rates rates = new Rates();

  @Test
  void anAverageStartsAtTheFirstRateAndDecaysByItsWindow() {
    rejected(0, 0);
    assertThat(rates.of(WEIR).get("1m").unparseable()).isZero();

    rejected(10, 1_000);
    assertThat(rates.of(WEIR).values())
        .extracting(Rates.PerSecond::unparseable)
        .containsExactly(100.0, 100.0, 100.0);

    rejected(70, 1_000);
    assertThat(rates.of(WEIR).get("1m").unparseable()).isCloseTo(36.8, within(0.1));
    assertThat(rates.of(WEIR).get("15m").unparseable()).isCloseTo(93.6, within(0.1));
  }

  private void rejected(long second, long events) {
    rates.update(
        States.stream("weir", Counts.of(Counter.READ, events).plus(Counter.REJECTED, events)),
        1_000 * second);
  }
}
