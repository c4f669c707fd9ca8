package io.millrace.druid.time;

import com.google.common.base.CharMatcher;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.joda.time.DateTimeZone;
import org.joda.time.chrono.ISOChronology;
import org.joda.time.format.DateTimeParser;
import org.joda.time.format.DateTimeParserBucket;
import org.joda.time.format.ISODateTimeFormat;

/** Reads ISO 8601, also with a space for its {@code T}, and with a zone after another space. */
final class IsoText {
  private static final DateTimeParser EXTENDED = ISODateTimeFormat.dateTimeParser().getParser();

  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final Pattern BASIC =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:(T\\d\\d)(\\d\\d)(\\d\\d)?(\\D.*)?)?");
  private static final Pattern YEAR_FIRST = Pattern.compile("\\d{4}(\\D|$)");

  /** ISO 8601 takes 10.30 for 10:18, which is not what those who write it mean. */
  private static final Pattern EARLY_FRACTION = Pattern.compile("T\\d+(:\\d+)?[.,]");

  /**
   * Joda also takes a clock without a day, an offset without a clock, and one of 15 to 23 hours.
   */
  private static final Pattern INCOMPLETE =
      Pattern.compile("^\\d{4}(-\\d\\d?)?T|T[-+]|T.*[-+](1[5-9]|2\\d)");

  /** Go and Java write the zone's name after the offset, which has settled the time already. */
  private static final Pattern NAME_AFTER_OFFSET =
      Pattern.compile(
          "(?<clock>.*?:\\d\\d([.,]\\d+)?) ?(?<offset>Z|(?<hours>[-+]\\d\\d)(:?\\d\\d)?)"
              + "( [A-Z]{3,5}| \\k<hours>(\\d\\d)?| [A-Za-z]+/[-\\w/+]+|\\[[-\\w/+:]+])");

  private IsoText() {}

  /** {@code zone} holds if the text names none. */
  static long read(String text, DateTimeZone zone) {
    int space = text.lastIndexOf(' ');
    boolean endsInWord =
        space >= 0 && space + 1 < text.length() && !Character.isDigit(text.charAt(space + 1));
    if (!endsInWord && !text.endsWith("]")) {
      return parse(text, zone);
    }
    Matcher both = NAME_AFTER_OFFSET.matcher(text);
    if (both.matches()) {
      return parse(both.group("clock") + both.group("offset"), zone);
    }
    if (!endsInWord) {
      throw BadTimeException.ofAnotherShape(text);
    }
    String clock = text.substring(0, space);
    String name = text.substring(space + 1);
    // Text that is no time at all is not blamed on its last word.
    long local = parse(clock, DateTimeZone.UTC);
    DateTimeZone named =
        ZoneNames.isShared(name)
            ? DateTimeZone.forOffsetMillis(ZoneNames.offsetOfShared(name, zone, local))
            : ZoneNames.zone(name);
    long millis = parse(clock, named);
    boolean hasOffset = millis == local && named.getOffset(local) != 0;
    if (!hasOffset) {
      ZoneNames.requireShownOnce(named, millis);
    }
    return millis;
  }

  private static long parse(String text, DateTimeZone zone) {
    String extended = extended(text.replace(' ', 'T'));
    // Joda's formatter would do the same, but fail with a stack trace.
    DateTimeParserBucket fields =
        new DateTimeParserBucket(0, ISOChronology.getInstance(zone), null, null, 2_000);
    if (EXTENDED.parseInto(fields, extended, 0) != extended.length()) {
      throw BadTimeException.ofAnotherShape(text);
    }
    long millis = fields.computeMillis(true, extended);
    if (extended.length() != 4 && DIGIT.matchesAllOf(extended)) {
      throw new UnclearTimeException(
          "in ISO 8601, digits alone are a year of four or a day of eight"
              + ShortDates.advice(text).map(advice -> "; " + advice).orElse(""));
    }
    if (!YEAR_FIRST.matcher(extended).lookingAt()) {
      throw new UnclearTimeException("it does not start with a year of four digits");
    }
    if (EARLY_FRACTION.matcher(extended).find()) {
      throw new UnclearTimeException("only its seconds may have a fraction");
    }
    if (INCOMPLETE.matcher(extended).find()) {
      throw new UnclearTimeException("its day or clock is missing, or no zone has its offset");
    }
    return TimeFormat.inYears(millis);
  }

  /** Joda would take all of 20240304 for the year. */
  private static String extended(String text) {
    Matcher basic = BASIC.matcher(text);
    if (!basic.matches()) {
      return text;
    }
    return basic.replaceFirst(
        basic.group(4) == null
            ? "$1-$2-$3"
            : basic.group(6) == null ? "$1-$2-$3$4:$5$7" : "$1-$2-$3$4:$5:$6$7");
  }
}
