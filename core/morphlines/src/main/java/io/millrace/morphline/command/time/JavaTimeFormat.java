package io.millrace.morphline.command.time;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.OFFSET_SECONDS;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR_OF_ERA;

import com.google.common.primitives.Ints;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.TimeZone;
import java.util.regex.Pattern;

/** Uses java.time, which is quicker, wherever it gives the same answer as the general format. */
record JavaTimeFormat(DateTimeFormatter formatter, TimeZone zone, TimeFormat general)
    implements TimeFormat {
  /** The patterns that mean the same to both: these fields, each once, between punctuation. */
  private static final Pattern SHARED =
      Pattern.compile(
          "(?:(?=([a-zA-Z]))(?:yyyy|MMM?+|dd|HH|mm|ss|SSS|Z)(?!.*(?<!')\\1)|'[TZ]'(?!')|[-/:., _])++");

  /** Before this year, the general format uses the Julian calendar. */
  private static final int FIRST_YEAR = 1600;

  private static final long DAY_MILLIS = 86_400_000;

  static TimeFormat before(TimeFormat general, String pattern, TimeZone zone) {
    return SHARED.matcher(pattern).matches() && pattern.contains("yyyy")
        ? new JavaTimeFormat(DateTimeFormatter.ofPattern(pattern, Locale.US), zone, general)
        : general;
  }

  @Override
  public long parse(String text) {
    try {
      ParsePosition position = new ParsePosition(0);
      TemporalAccessor fields = formatter.parseUnresolved(text, position);
      if (fields != null
          && position.getIndex() == text.length()
          && isModern(field(fields, YEAR_OF_ERA))) {
        long local =
            LocalDateTime.of(
                    field(fields, YEAR_OF_ERA),
                    field(fields, MONTH_OF_YEAR),
                    field(fields, DAY_OF_MONTH),
                    field(fields, HOUR_OF_DAY),
                    field(fields, MINUTE_OF_HOUR),
                    field(fields, SECOND_OF_MINUTE),
                    field(fields, NANO_OF_SECOND))
                .toInstant(ZoneOffset.UTC)
                .toEpochMilli();
        if (fields.isSupported(OFFSET_SECONDS)) {
          return local - 1000 * fields.getLong(OFFSET_SECONDS);
        }
        // Near a change of the clocks a local time may be missing or doubled.
        int offset = zone.getOffset(local - DAY_MILLIS);
        if (offset == zone.getOffset(local + DAY_MILLIS)) {
          return local - offset;
        }
      }
    } catch (DateTimeException e) {
      // The general format rolls over a field that is past its range.
    }
    return general.parse(text);
  }

  @Override
  public String format(long millis) {
    int offset = zone.getOffset(millis);
    OffsetDateTime time =
        Instant.ofEpochMilli(millis).atOffset(ZoneOffset.ofTotalSeconds(offset / 1000));
    return isModern(time.getYear()) && offset % 60_000 == 0
        ? formatter.format(time)
        : general.format(millis);
  }

  private static boolean isModern(int year) {
    return year >= FIRST_YEAR && year <= 9999;
  }

  private static int field(TemporalAccessor fields, ChronoField field) {
    return fields.isSupported(field)
        ? Ints.saturatedCast(fields.getLong(field))
        : (int) field.range().getMinimum();
  }
}
