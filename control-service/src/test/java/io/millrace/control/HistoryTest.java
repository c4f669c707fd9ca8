package io.millrace.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.protocol.Counter;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private final History history = new History();

  @Test
  void aRateIsOfTheLastHalfMinute() {
    read(0, 0);
    read(10, 9_000);
    read(25, 9_100);
    read(40, 9_300);

    assertThat(history.rate("weir")).isEqualTo(10);
    assertThat(history.rate(Counter.READ)).isEqualTo(20);
    assertThat(history.rate("unknown")).isZero();
  }

  @Test
  void oneReadingOrACountThatFallsGivesNoRate() {
    read(0, 500);
    assertThat(history.rate(Counter.READ)).isZero();

    read(10, 100);
    assertThat(history.rate(Counter.READ)).isZero();
    assertThat(history.rate("weir")).isZero();
  }

  @Test
  void readingsThatComeTooSoonAreSkippedAndOldOnesForgotten() {
    read(0, 1);
    read(1, 2);
    read(2, 3);
    assertThat(history.of("weir")).extracting(History.Point::read).containsExactly(1L, 3L);

    read(3_601, 4);
    assertThat(history.of("weir")).extracting(History.Point::read).containsExactly(3L, 4L);
  }

  private void read(long second, long events) {
    history.add(
        List.of(States.havingRead("weir", events), States.havingRead("sluice", events)),
        1_000 * second);
  }
}
