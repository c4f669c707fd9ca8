package io.millrace.druid.time;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.millrace.columns.Interval;
import java.util.function.ToLongFunction;
import org.joda.time.DateTimeZone;
import org.jspecify.annotations.Nullable;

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

  /** How an expression's functions read a time: by a pattern, or else as ISO 8601. */
  static ToLongFunction<String> ofFunction(@Nullable String pattern, DateTimeZone zone) {
    if (pattern == null) {
      return text -> IsoText.read(text, zone);
    }
    PatternFormat format = new PatternFormat(pattern, zone);
    // A time of day is there to be added to a date.
    return format.hasNoDate() ? format::readTimeOfDay : format::readBare;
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
