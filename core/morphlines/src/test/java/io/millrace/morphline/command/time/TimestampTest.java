package io.millrace.morphline.command.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.morphline.Run;
import java.util.Locale;
import java.util.TimeZone;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimestampTest {
  @Provide
  Arbitrary<String> patterns() {
    return Arbitraries.of(
        "dd/MMM/yyyy:HH:mm:ss Z",
        "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'",
        "yyyyMMddHHmmss",
        "yyyy-MM-dd",
        "[dd.MM.yyyy HH:mm]",
        "yyyy-MM-dd'T'HH:mm:ssZ",
        "MMM dd, yyyy",
        "MMM d HH:mm:ss",
        "MM-dd",
        "yyyy-MM",
        "ddMMyyyy HHmmssSSS",
        "yyyy-MM-dd-dd",
        "yyyy-MM-dd''HH");
  }

  @Provide
  Arbitrary<TimeZone> zones() {
    return Arbitraries.of(
            "UTC",
            "Europe/Dublin",
            "America/New_York",
            "Australia/Lord_Howe",
            "Pacific/Apia",
            "Asia/Kolkata")
        .map(TimeZone::getTimeZone);
  }

  @Property(seed = "1", tries = 4000)
  void theFastPathAgreesWithSimpleDateFormat(
      @ForAll("patterns") String pattern,
      @ForAll("zones") TimeZone zone,
      @ForAll @LongRange(min = -14_000_000_000_000L, max = 5_000_000_000_000L) long millis,
      @ForAll @IntRange(max = 40) int place,
      @ForAll("slips") char slip) {
    TimeFormat fast = TimeFormat.of(pattern, zone, Locale.US);
    TimeFormat general = new LenientFormat(pattern, zone, Locale.US);
    String text = general.format(millis);
    String padded = text.replaceFirst(" (\\d) ", "  $1 ");
    String changed = StringUtils.overlay(padded, String.valueOf(slip), place, place + 1);

    assertThat(fast.format(millis)).isEqualTo(text);
    assertThat(fast.parse(text)).isEqualTo(general.parse(text));
    assertThat(fast.parse(padded)).isEqualTo(general.parse(padded));
    assertThat(fast.parse(changed)).as(changed).isEqualTo(general.parse(changed));
  }

  @Provide
  Arbitrary<Character> slips() {
    return Arbitraries.chars().with("0123456789 -+E٣x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      field : message | 2020-02-29 12:30:00          | 2020-02-29T12:30:00.000Z
      field : message | Sat Feb 29 12:30:00 UTC 2020 | 2020-02-29T12:30:00.000Z
      field : message, inputFormats : ["d MMMM yy"] | 1 January 00 | 2000-01-01T00:00:00.000Z
      field : message, inputFormats : ["d MMM yyyy"], inputLocale : de_DE | 3 Mär 2020 | 2020-03-03T00:00:00.000Z
      field : message, inputFormats : ["d MMM yyyy"], inputLocale : en_GB | 3 Sep 2020 | 2020-09-03T00:00:00.000Z
      field : message, inputTimezone : Europe/Berlin | 2021-10-31 02:30:00 | 2021-10-31T01:30:00.000Z
      field : message, inputFormats : [unixTimeInSeconds], outputFormat : unixTimeInMillis | 12 | 12000
      """)
  void converts(String parameters, String text, String expected) {
    Run run =
        Run.of(
            "{ readLine { charset : UTF-8 } }, { convertTimestamp { " + parameters + " } }", text);

    assertThat(run.records).containsExactly("{message=[" + expected + "]}");
  }

  @Test
  void secondsThatOverflowDoNotMatch() {
    assertThat(new TimeFormat.Unix(1000).parse("9223372036854775807"))
        .isEqualTo(TimeFormat.NO_MATCH);
  }
}
