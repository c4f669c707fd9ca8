package io.millrace.druid;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.millrace.columns.Interval;
import org.joda.time.DateTimeZone;

/**
 * The {@code format} of a {@code timestampSpec}. It gives epoch milliseconds. It throws {@link
 * UnclearTimeException} where Druid would guess, and {@link IllegalArgumentException} for a value
 * of another shape.
 */
public sealed interface TimeFormat permits EpochFormat, AutoFormat, PatternFormat {
  /** A time outside the years 1 to 9999 comes of a wrong unit or format. */
  Interval YEARS = new Interval(-62_135_596_800_000L, 253_402_300_800_000L);

  /** Throws {@link IllegalArgumentException} if the name is neither a keyword nor a pattern. */
  static TimeFormat of(String name) {
    return switch (Ascii.toLowerCase(name)) {
      case "auto" -> AutoFormat.AUTO;
      case "iso" -> AutoFormat.ISO;
      case "posix" -> EpochFormat.POSIX;
      case "ruby" -> EpochFormat.RUBY;
      case "millis" -> EpochFormat.MILLIS;
      case "micro" -> EpochFormat.MICRO;
      case "nano" -> EpochFormat.NANO;
      default -> new PatternFormat(name, DateTimeZone.UTC);
    };
  }

  static long inYears(long millis) {
    if (!YEARS.contains(millis)) {
      throw outsideYears();
    }
    return millis;
  }

  static UnclearTimeException outsideYears() {
    return new UnclearTimeException("it would be outside the years 1 to 9999");
  }

  /** As in Druid, spaces and quotes around the text mean nothing. */
  default long read(String text) {
    return readBare(CharMatcher.is('"').trimFrom(text.trim()).trim());
  }

  default long read(long number) {
    return readBare(Long.toString(number));
  }

  long readBare(String text);

  /** Whether digits are a count since 1970, which is read without making text of it. */
  default boolean countsUnits() {
    return !(this instanceof PatternFormat);
  }
}
