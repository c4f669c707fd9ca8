package io.millrace.druid;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.millrace.columns.Interval;
import java.util.Locale;
import org.joda.time.DateTime;
import org.joda.time.DateTimeUtils;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.DateTimeParserBucket;
import org.jspecify.annotations.Nullable;

/** A Joda pattern. Joda fills in or overwrites what a pattern leaves open, and this refuses to. */
final class PatternFormat implements TimeFormat {
  private static final long YEAR_1000 = Interval.millis("1000-01-02T00:00:00.000Z");

  static {
    // Joda's own names for a pattern's z stand for regions, so that EST has summer time.
    DateTimeUtils.setDefaultTimeZoneNames(ZoneNames.ABBREVIATIONS);
  }

  private final String pattern;
  private final DateTimeFormatter formatter;

  /** The pattern without its quoted text. */
  private final String letters;

  private final @Nullable String flaw;
  private final boolean mixesClocks;

  /** {@code zone} holds if the text names none. */
  PatternFormat(String pattern, DateTimeZone zone) {
    this.pattern = pattern;
    formatter = DateTimeFormat.forPattern(pattern).withZone(zone);
    letters = pattern.replaceAll("'[^']*'", "");
    flaw = flaw();
    mixesClocks = has("hK") ? !has("a") : has("Hk") && has("a");
  }

  @Override
  public long readBare(String text) {
    long millis = parse(text);
    if (flaw != null) {
      throw new UnclearTimeException(flaw);
    }
    if (millis < YEAR_1000) {
      requireWholeYear(text, written(text).getYear());
    }
    if (mixesClocks) {
      requireHalfOfDay(text, written(text));
    }
    return TimeFormat.inYears(millis);
  }

  /** Whether it is for a time of day alone. */
  boolean hasNoDate() {
    return !has("yYxMdDw");
  }

  /** A quick test that throws nothing. The fields may still be out of range. */
  boolean hasShapeOf(String text) {
    DateTimeParserBucket fields = new DateTimeParserBucket(0, null, null, null, 2_000);
    return formatter.getParser().parseInto(fields, text, 0) == text.length();
  }

  /** Joda's answer. */
  long parse(String text) {
    try {
      return formatter.parseMillis(text);
    } catch (IllegalArgumentException | ArithmeticException | UnsupportedOperationException e) {
      if (has("z")) {
        ZoneNames.requireUnambiguous(text);
      }
      throw new IllegalArgumentException(e);
    }
  }

  private @Nullable String flaw() {
    if (!has("yYx")) {
      return "the format has no year; make __time with timestamp_parse(concat('2024 ', ...), 'yyyy %s')"
          .formatted(pattern);
    }
    if (has("D") && has("M")) {
      return "D is the day of the year; use \"%s\"".formatted(pattern.replace('D', 'd'));
    }
    boolean lacksMonth = has("d") && !has("M");
    boolean lacksMinute = !has("m") && (has("s") || letters.matches(".*[Hh]:?M.*"));
    return lacksMonth || lacksMinute ? "in a format, MM is the month and mm the minute" : null;
  }

  /** The time on the clock that the text was written by. */
  private DateTime written(String text) {
    return formatter.withOffsetParsed().parseDateTime(text);
  }

  private void requireWholeYear(String text, int year) {
    if (!text.contains(String.format(Locale.ROOT, "%04d", year))) {
      throw new UnclearTimeException(
          "its year is not of four digits; \"%s\" reads a year of two"
              .formatted(pattern.replaceAll("[yY]+", "yy")));
    }
  }

  /** With {@code hh} and no {@code a}, noon becomes midnight. With {@code HH}, PM is ignored. */
  private void requireHalfOfDay(String text, DateTime time) {
    if (!has("a") && has("h") && time.getHourOfDay() == 0) {
      throw new UnclearTimeException(
          "12 may be noon or midnight; \"%s\" reads a clock of 24 hours"
              .formatted(pattern.replace('h', 'H')));
    }
    if (has("a") && !Ascii.toUpperCase(text).contains(Ascii.toUpperCase(time.toString("a")))) {
      throw new UnclearTimeException(
          "H is for a clock of 24 hours; \"%s\" reads AM and PM"
              .formatted(pattern.replace('H', 'h')));
    }
  }

  private boolean has(String anyOfThese) {
    return CharMatcher.anyOf(anyOfThese).matchesAnyOf(letters);
  }
}
