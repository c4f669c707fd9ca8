package io.millrace.druid.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.millrace.columns.Interval;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GranularityTest {
  private static final long NOON = Times.instant("2024-03-31T12:34:56Z");

  @ParameterizedTest
  @CsvSource({
    "FIFTEEN_minute, 2024-03-31T12:30/2024-03-31T12:45",
    "week, 2024-03-25/2024-04-01",
    "quarter, 2024-01/2024-04"
  })
  void aNamedBucketIsTheSameAfterItIsStored(String name, String bucket) {
    Granularity named = Granularity.named(name);

    assertThat(named.bucket(NOON))
        .isEqualTo(Times.interval(bucket))
        .isEqualTo(Granularity.parse(named.json()).bucket(NOON));
  }

  @Test
  void aDayOfAZoneIsShortWhenItsClocksGoForward() {
    Granularity day = Granularity.parse(Granularity.period("P1D", "Europe/Paris", null).json());

    assertThat(day.bucket(NOON)).isEqualTo(Times.interval("2024-03-30T23:00/2024-03-31T22:00"));
  }

  @Test
  void aDurationCountsFromItsOriginAlsoBefore1970() {
    assertThat(Granularity.parse(Granularity.duration(10, 3).json()).bucket(-1))
        .isEqualTo(new Interval(-7, 3));
  }

  @Test
  void allIsOneBucketAndNoneAMillisecond() {
    assertThat(Granularity.parse(Granularity.named("all").json()).bucket(NOON))
        .isEqualTo(Interval.ETERNITY);
    assertThat(Granularity.parse(Granularity.named("none").json()).isNone()).isTrue();
  }

  @Test
  void anUnknownNameOrZoneIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Granularity.named("fortnight"))
        .withMessageContaining("unknown granularity \"fortnight\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Granularity.period("P1D", "Mars/Gale", null))
        .withMessageContaining("unknown time zone");
  }
}
