package io.millrace.druid.time;

import com.google.common.base.Ascii;
import io.millrace.columns.Interval;
import java.time.Duration;
import org.apache.druid.java.util.common.DateTimes;
import org.joda.time.DateTimeZone;
import org.joda.time.Period;
import org.joda.time.chrono.ISOChronology;

/** Times as Druid specs spell them. Bad text throws {@link IllegalArgumentException}. */
public final class Times {
  private Times() {}

  public static long instant(String iso) {
    return DateTimes.of(iso).getMillis();
  }

  public static Interval interval(String iso) {
    var parsed = new org.joda.time.Interval(iso, ISOChronology.getInstanceUTC());
    return new Interval(parsed.getStartMillis(), parsed.getEndMillis());
  }

  /** The length of an ISO 8601 period, taking a month or a year to start in 1970. */
  public static Duration period(String iso) {
    return Duration.ofMillis(
        new Period(Ascii.toUpperCase(iso)).toDurationFrom(DateTimes.EPOCH).getMillis());
  }

  /** The instant an ISO 8601 period before another, by the calendar of UTC. */
  public static long before(String period, long millis) {
    try {
      return DateTimes.utc(millis).minus(new Period(Ascii.toUpperCase(period))).getMillis();
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new IllegalArgumentException("\"" + period + "\" is not a period such as P90D");
    }
  }

  public static DateTimeZone zone(String id) {
    try {
      return DateTimes.inferTzFromString(id, false);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("unknown time zone \"" + id + "\"", e);
    }
  }
}
