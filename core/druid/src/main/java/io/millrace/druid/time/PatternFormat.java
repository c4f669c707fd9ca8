package io.millrace.druid.time;

import com.google.common.base.CharMatcher;
import io.millrace.columns.Interval;
import java.util.Locale;
import org.joda.time.DateTimeUtils;
import org.joda.time.DateTimeZone;
import org.joda.time.LocalDateTime;
import org.joda.time.format.DateTimeFormat;
import org.joda.time.format.DateTimeParser;
import org.jspecify.annotations.Nullable;

/** A Joda pattern. Joda fills in or overwrites what a pattern leaves open, and this refuses to. */
final class PatternFormat implements TimeFormat {
  private static final long YEAR_1000 = Interval.millis("1000-01-01T00:00:00.000Z");

  /** Syslog pads a day with a space, and newer locale data puts a no-break one before PM. */
  private static final CharMatcher SPACE = CharMatcher.anyOf(" \u00A0\u2009\u202F");

  static {
    // Joda's own names for a pattern's z stand for regions, so that EST has summer time.
    DateTimeUtils.setDefaultTimeZoneNames(ZoneNames.ABBREVIATIONS);
  }

  private final String pattern;
  private final DateTimeZone zone;
  private final @Nullable DateTimeParser parser;
  private final PatternLetters letters;
  private final @Nullable String flaw;
  private final @Nullable String clockFlaw;
  private final boolean overlaps;
  private final boolean lacksHalfOfDay;
  private final boolean hasAbbreviation;
  private final boolean hasZoneId;

  /** {@code zone} holds if the text names none. */
  PatternFormat(String pattern, DateTimeZone zone) {
    this.pattern = pattern;
    this.zone = zone;
    parser = DateTimeFormat.forPattern(pattern).getParser();
    letters = new PatternLetters(pattern);
    flaw = letters.flaw();
    clockFlaw = letters.clockFlaw();
    overlaps = letters.overlap();
    lacksHalfOfDay = letters.has("h") && !letters.has("aHk");
    hasAbbreviation = letters.has("z");
    hasZoneId = letters.hasZoneId();
  }

  @Override
  public long readBare(String text) {
    return readUnless(flaw, text);
  }

  /** Whether it is for a time of day alone. */
  boolean hasNoDate() {
    return !letters.has("yYxMdDw");
  }

  long readTimeOfDay(String text) {
    return readUnless(clockFlaw, text);
  }

  /** A quick test that throws nothing. The day may still be past the end of its month. */
  boolean hasShapeOf(String text) {
    return fieldsIn(text) != null;
  }

  private long readUnless(@Nullable String fault, String text) {
    TimeFields fields = fieldsIn(text);
    String shared = fields == null && hasAbbreviation ? ZoneNames.sharedIn(text) : null;
    if (shared != null) {
      // Joda needs a name that it knows. What the real one means is settled below.
      fields = fieldsIn(text.replace(shared, "UTC"));
    }
    if (fields == null) {
      throw BadTimeException.ofAnotherShape(text);
    }
    long local = fields.local();
    if (fault != null) {
      throw new UnclearTimeException(fault);
    }
    requireClear(text, fields, local);
    return TimeFormat.inYears(local - offset(text, fields, shared, local));
  }

  private @Nullable TimeFields fieldsIn(String text) {
    // Joda can print some patterns that it cannot read.
    if (parser == null) {
      return null;
    }
    TimeFields fields = TimeFields.in(text, parser, overlaps);
    if (fields != null) {
      return fields;
    }
    String spaced = SPACE.collapseFrom(text, ' ');
    return spaced.equals(text) ? null : TimeFields.in(spaced, parser, overlaps);
  }

  private int offset(String text, TimeFields fields, @Nullable String shared, long local) {
    Integer written = fields.writtenOffset();
    if (written != null) {
      return written;
    }
    if (shared != null) {
      return ZoneNames.offsetOfShared(shared, zone, local);
    }
    DateTimeZone named = fields.namedZone();
    if (named == null) {
      return ZoneNames.earlierOffset(zone, local);
    }
    DateTimeZone meant = hasZoneId ? ZoneNames.abbreviatedOr(named, text) : named;
    int offset = ZoneNames.earlierOffset(meant, local);
    ZoneNames.requireShownOnce(meant, local - offset);
    return offset;
  }

  private void requireClear(String text, TimeFields fields, long local) {
    if (local < YEAR_1000
        && !text.contains(String.format(Locale.ROOT, "%04d", clock(local).getYear()))) {
      throw new UnclearTimeException(
          "its year is not of four digits; \"%s\" reads a year of two"
              .formatted(pattern.replaceAll("[yY]+", "yy")));
    }
    if (lacksHalfOfDay && clock(local).getHourOfDay() == 0) {
      throw new UnclearTimeException(
          "12 may be noon or midnight; \"%s\" reads a clock of 24 hours"
              .formatted(pattern.replace('h', 'H')));
    }
    if (!fields.agreeWith(local)) {
      throw new UnclearTimeException(
          letters.has("H") && letters.has("a")
              ? "its fields contradict each other; \"%s\" reads AM and PM"
                  .formatted(pattern.replace('H', 'h'))
              : "its fields contradict each other");
    }
  }

  private static LocalDateTime clock(long local) {
    return new LocalDateTime(local, DateTimeZone.UTC);
  }
}
