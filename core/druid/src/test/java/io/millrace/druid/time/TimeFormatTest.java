package io.millrace.druid.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeFormatTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      auto                   | 2024-03-04T12:00:00+02:00
      auto                   | 2024-03-04 02:00:00 PST
      auto                   | 1709546400
      iso                    | 20240304T100000Z
      posix                  | " 1709546400.0 "
      nano                   | 1709546400000000000
      dd/MMM/yyyy:HH:mm:ss Z | 04/Mar/2024:11:00:00 +0100
      """)
  void eachSpellingIsTheSameInstant(String format, String text) {
    assertThat(Instant.ofEpochMilli(TimeFormat.of(format).read(text)))
        .isEqualTo("2024-03-04T10:00:00Z");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      auto       | 2024-03-04 10:00 IST          | several zones are called IST
      auto       | 2024-10-27 02:30 Europe/Paris | showed that time twice
      posix      | 1709546400000                 | outside the years 1 to 9999
      yyyy-mm-dd | 2024-03-04                    | MM is the month
      """)
  void whereDruidWouldGuessTheTimeIsUnclear(String format, String text, String reason) {
    assertThatThrownBy(() -> TimeFormat.of(format).read(text))
        .isInstanceOf(UnclearTimeException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource({"auto,3/4/2024", "auto,20240304", "posix,1x", "M/d/yyyy,13/4/2024"})
  void aBadTimeCostsNoStackTrace(String format, String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> TimeFormat.of(format).read(text))
        .satisfies(thrown -> assertThat(thrown.getStackTrace()).isEmpty());
  }

  @Property(seed = "1", tries = 300)
  void isoReadsWhatJavaWrites(
      @ForAll @LongRange(min = -60_000_000_000_000L, max = 250_000_000_000_000L) long millis) {
    assertThat(TimeFormat.of("iso").read(Instant.ofEpochMilli(millis).toString()))
        .isEqualTo(millis);
  }

  @Test
  void aDateThatCanBeReadBothWaysIsOfferedBothFormats() {
    assertThat(UsualTimeFormats.reading("3/4/2024", TimeFormat.of("auto")))
        .containsExactly("MM/dd/yyyy", "dd/MM/yyyy");
  }
}
