package io.millrace.druid.time;

import com.google.common.base.CharMatcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the letters of a Joda pattern tell, before any text is read. */
final class PatternLetters {
  private static final Pattern FIELD_TWICE = Pattern.compile("([yMdHms])(?!\\1).+\\1");
  private static final Pattern CLOCK_FIELD_AFTER_SECOND = Pattern.compile("s[.,:]?m|s[.,:]s");

  private final String pattern;

  /** The pattern without its quoted text. */
  private final String letters;

  PatternLetters(String pattern) {
    this.pattern = pattern;
    letters = pattern.replaceAll("'[^']*'", " ");
  }

  boolean has(String anyOfThese) {
    return CharMatcher.anyOf(anyOfThese).matchesAnyOf(letters);
  }

  boolean hasZoneId() {
    return letters.contains("ZZZ");
  }

  /** Whether two fields can tell the same thing, as a weekday and a date do. */
  boolean overlap() {
    return has("EewxDaC")
        || FIELD_TWICE.matcher(letters.replace('Y', 'y').replaceAll("[hkK]", "H")).find();
  }

  /** Why no text gives the right time of day, or null. */
  @Nullable String clockFlaw() {
    boolean lacksSecond = has("S") && has("HhKkm") && !has("s");
    return lacksSecond || (has("HhKk") && CLOCK_FIELD_AFTER_SECOND.matcher(letters).find())
        ? "in a format, ss is the second and SSS its fraction"
        : null;
  }

  /** Why no text gives the right date and time, or null. */
  @Nullable String flaw() {
    if (!has("yYx")) {
      return "the format has no year; make __time with timestamp_parse(concat('2024 ', ...), 'yyyy %s')"
          .formatted(pattern);
    }
    if (has("D") && has("M")) {
      return "D is the day of the year; use \"%s\"".formatted(pattern.replace('D', 'd'));
    }
    boolean lacksMonth = has("d") && !has("M");
    boolean lacksMinute = !has("m") && (has("s") || letters.matches(".*[Hh]:?M.*"));
    if (lacksMonth || lacksMinute) {
      return "in a format, MM is the month and mm the minute";
    }
    String weekFlaw = weekFlaw();
    return weekFlaw == null ? clockFlaw() : weekFlaw;
  }

  /** Around New Year, a week's year is not the calendar's. */
  private @Nullable String weekFlaw() {
    if (has("w") && !has("xdD")) {
      return "the year of a week is x; use \"%s\"".formatted(pattern.replaceAll("[yY]", "x"));
    }
    return has("MD") && !has("yYw")
        ? "x is the year of a week; use \"%s\"".formatted(pattern.replace('x', 'y'))
        : null;
  }
}
