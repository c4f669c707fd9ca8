package io.millrace.morphline.command.time;

import static java.util.Objects.requireNonNullElse;

import java.text.DateFormatSymbols;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The fast path for patterns in which every field has a fixed place, as in most logs. Whatever it
 * is not sure of goes to the general format, so the answers are always that one's.
 */
final class FixedWidthFormat implements TimeFormat {
  private static final List<String> MONTHS =
      List.of(new DateFormatSymbols(Locale.US).getShortMonths()).subList(0, 12);
  private static final Pattern TOKEN = Pattern.compile("'([^']+)'(?!')|([a-zA-Z])\\2*|[^']|'");
  private static final long DAY_MILLIS = 86_400_000;
  private static final int UNREADABLE = -1_000_000;

  /** Before this year, the general format uses the Julian calendar. */
  private static final int FIRST_YEAR = 1600;

  private final TimeFormat general;
  private final TimeZone zone;

  /** The text's shape: its literals, and a NUL wherever a field goes. */
  private final char[] shape;

  private final int year;
  private final int month;
  private final int monthName;
  private final int day;
  private final int hour;
  private final int minute;
  private final int second;
  private final int milli;
  private final int offset;
  private final boolean padsDay;
  private final boolean writesItself;

  private FixedWidthFormat(
      TimeFormat general, TimeZone zone, String shape, Map<String, Integer> places) {
    this.general = general;
    this.zone = zone;
    this.shape = shape.toCharArray();
    year = places.getOrDefault("yyyy", -1);
    month = places.getOrDefault("MM", -1);
    monthName = places.getOrDefault("MMM", -1);
    day = places.getOrDefault("dd", places.getOrDefault("d", -1));
    padsDay = places.containsKey("d");
    writesItself = Stream.of("MMM", "d", "Z").noneMatch(places::containsKey);
    hour = places.getOrDefault("HH", -1);
    minute = places.getOrDefault("mm", -1);
    second = places.getOrDefault("ss", -1);
    milli = places.getOrDefault("SSS", -1);
    offset = places.getOrDefault("Z", -1);
  }

  /** Returns the general format itself if the pattern has no fixed shape. */
  static TimeFormat before(TimeFormat general, String pattern, TimeZone zone) {
    Set<String> fields = Set.of("yyyy", "MM", "MMM", "d", "dd", "HH", "mm", "ss", "SSS", "Z");
    StringBuilder shape = new StringBuilder();
    Map<String, Integer> places = new HashMap<>();
    for (Matcher token = TOKEN.matcher(pattern); token.find(); ) {
      String text = token.group();
      if (token.group(2) == null) {
        String literal = requireNonNullElse(token.group(1), text);
        // The general format would read a digit or an exponent as part of the number before it.
        if (!literal.matches("[-+/:., _TZ\\[\\]]+")) {
          return general;
        }
        shape.append(literal);
      } else if (fields.contains(text) && places.put(text, shape.length()) == null) {
        shape.append("\0".repeat(width(text)));
      } else {
        return general;
      }
    }
    // A lone d is read as two characters, as syslog pads it, so it must stand between literals.
    boolean hasDate =
        places.containsKey("MM") != places.containsKey("MMM")
            && (places.containsKey("d")
                ? !places.containsKey("dd") && pattern.contains(" d ")
                : places.containsKey("dd"));
    return hasDate ? new FixedWidthFormat(general, zone, shape.toString(), places) : general;
  }

  private static int width(String field) {
    return field.equals("Z") ? "+0000".length() : Math.max(2, field.length());
  }

  @Override
  public long parse(String text) {
    long local = fits(text) ? localMillis(text) : NO_MATCH;
    int ahead =
        local == NO_MATCH
            ? UNREADABLE
            : offset < 0 ? steadyOffsetSeconds(local) : writtenOffsetSeconds(text);
    return ahead == UNREADABLE ? general.parse(text) : local - ahead * 1000L;
  }

  private boolean fits(String text) {
    if (text.length() != shape.length) {
      return false;
    }
    for (int i = 0; i < shape.length; i++) {
      if (shape[i] != 0 && shape[i] != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Days and times past their ranges roll over, as they do in the general format. */
  private long localMillis(String text) {
    int years = year < 0 ? LocalDate.EPOCH.getYear() : number(text, year, 4);
    int months =
        month < 0
            ? MONTHS.indexOf(text.substring(monthName, monthName + 3)) + 1
            : number(text, month, 2);
    int days = padsDay && text.charAt(day) == ' ' ? number(text, day + 1, 1) : number(text, day, 2);
    int hours = number(text, hour, 2);
    int minutes = number(text, minute, 2);
    int seconds = number(text, second, 2);
    int millis = number(text, milli, 3);
    if (years < FIRST_YEAR
        || months < 1
        || months > 12
        || (days | hours | minutes | seconds | millis) < 0) {
      return NO_MATCH;
    }
    return (LocalDate.of(years, months, 1).toEpochDay() + days - 1) * DAY_MILLIS
        + ((hours * 60L + minutes) * 60 + seconds) * 1000
        + millis;
  }

  /** Near a change of the clocks a local time may be missing or doubled. */
  private int steadyOffsetSeconds(long local) {
    int before = zone.getOffset(local - DAY_MILLIS);
    return before == zone.getOffset(local + DAY_MILLIS) ? before / 1000 : UNREADABLE;
  }

  private int writtenOffsetSeconds(String text) {
    char sign = text.charAt(offset);
    int hours = number(text, offset + 1, 2);
    int minutes = number(text, offset + 3, 2);
    if ((sign != '+' && sign != '-') || (hours | minutes) < 0 || hours > 23 || minutes > 59) {
      return UNREADABLE;
    }
    return (sign == '-' ? -60 : 60) * (hours * 60 + minutes);
  }

  /** Zero for a field that the pattern lacks. */
  private static int number(String text, int at, int digits) {
    int value = 0;
    for (int i = at; at >= 0 && i < at + digits; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return UNREADABLE;
      }
      value = value * 10 + digit;
    }
    return value;
  }

  @Override
  public String format(long millis) {
    long local = millis + zone.getOffset(millis);
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(local, DAY_MILLIS));
    if (!writesItself || date.getYear() < FIRST_YEAR || date.getYear() > 9999) {
      return general.format(millis);
    }
    int time = (int) Math.floorMod(local, DAY_MILLIS);
    char[] text = shape.clone();
    write(text, year, 4, date.getYear());
    write(text, month, 2, date.getMonthValue());
    write(text, day, 2, date.getDayOfMonth());
    write(text, hour, 2, time / 3_600_000);
    write(text, minute, 2, time / 60_000 % 60);
    write(text, second, 2, time / 1000 % 60);
    write(text, milli, 3, time % 1000);
    return new String(text);
  }

  private static void write(char[] text, int at, int digits, int value) {
    int rest = value;
    for (int i = at + digits - 1; at >= 0 && i >= at; i--) {
      text[i] = (char) ('0' + rest % 10);
      rest /= 10;
    }
  }
}
