package io.millrace.druid;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;
import org.joda.time.format.DateTimeFormatter;
import org.joda.time.format.ISODateTimeFormat;

/** Reads ISO 8601, also with a space for its {@code T}, and with a zone after another space. */
final class IsoText {
  private static final DateTimeFormatter EXTENDED = ISODateTimeFormat.dateTimeParser();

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

  private IsoText() {}

  /** {@code zone} holds if the text names none. */
  static long read(String text, DateTimeZone zone) {
    int space = text.lastIndexOf(' ');
    if (space < 0 || space + 1 == text.length() || Character.isDigit(text.charAt(space + 1))) {
      return parse(text, zone);
    }
    String local = text.substring(0, space);
    String name = text.substring(space + 1);
    // Text that is no time at all is not blamed on its last word.
    long inUtc = parse(local, DateTimeZone.UTC);
    DateTimeZone named = ZoneNames.zone(name);
    DateTime time = new DateTime(parse(local, named), named);
    boolean hasOffset = time.getMillis() == inUtc && named.getOffset(inUtc) != 0;
    if (!hasOffset && !time.withEarlierOffsetAtOverlap().equals(time.withLaterOffsetAtOverlap())) {
      throw new UnclearTimeException("clocks in " + name + " showed that time twice");
    }
    return time.getMillis();
  }

  private static long parse(String text, DateTimeZone zone) {
    String extended = extended(text.replace(' ', 'T'));
    long millis = EXTENDED.withZone(zone).parseMillis(extended);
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
