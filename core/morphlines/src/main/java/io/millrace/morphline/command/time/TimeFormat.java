package io.millrace.morphline.command.time;

import java.util.Locale;
import java.util.TimeZone;

/** A spelling of instants, which are milliseconds since 1970. Not thread-safe. */
interface TimeFormat {
  long NO_MATCH = Long.MIN_VALUE;

  long parse(String text);

  String format(long millis);

  static TimeFormat of(String pattern, TimeZone zone, Locale locale) {
    boolean inSeconds = pattern.equals("unixTimeInSeconds");
    if (inSeconds || pattern.equals("unixTimeInMillis")) {
      if (!zone.getID().equals("UTC")) {
        throw new IllegalArgumentException("timezone must be UTC for date format " + pattern);
      }
      return new Unix(inSeconds ? 1000 : 1);
    }
    TimeFormat general = new LenientFormat(pattern, zone, locale);
    return locale.equals(Locale.US) || locale.equals(Locale.ENGLISH)
        ? JavaTimeFormat.before(general, pattern, zone)
        : general;
  }

  /** A count of units since 1970. */
  record Unix(long unitMillis) implements TimeFormat {
    @Override
    public long parse(String text) {
      try {
        return Math.multiplyExact(unitMillis, Long.parseLong(text));
      } catch (NumberFormatException | ArithmeticException e) {
        return NO_MATCH;
      }
    }

    @Override
    public String format(long millis) {
      return Long.toString(millis / unitMillis);
    }
  }
}
