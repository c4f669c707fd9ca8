package io.millrace.druid.time;

import io.millrace.columns.NumberText;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import org.joda.time.DateTimeZone;

/** ISO 8601 text, or a number whose size tells its unit. Druid's {@code iso} takes numbers too. */
enum AutoFormat implements TimeFormat {
  AUTO,
  ISO;

  private static final long TEN_DIGITS = 1_000_000_000L;
  private static final long ELEVEN_DIGITS = 10 * TEN_DIGITS;
  private static final long THIRTEEN_DIGITS = 1_000 * TEN_DIGITS;
  private static final long FOURTEEN_DIGITS = 10 * THIRTEEN_DIGITS;

  /** A day of this century or the last, perhaps with its hour and minute. */
  private static final Pattern DATE =
      Pattern.compile(
          "(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])(([01]\\d|2[0-3])[0-5]\\d)?");

  @Override
  public long read(long number) {
    if (number >= THIRTEEN_DIGITS && number < FOURTEEN_DIGITS) {
      return number;
    }
    return isSeconds(number) ? EpochFormat.POSIX.read(number) : readBare(Long.toString(number));
  }

  @Override
  public long readBare(String text) {
    if (!NumberText.isPlain(text)) {
      if (this == ISO && text.contains(" ")) {
        throw BadTimeException.ofAnotherShape(text);
      }
      return IsoText.read(text, DateTimeZone.UTC);
    }
    double number = new BigDecimal(text).doubleValue();
    if (this == ISO && Math.abs(number) < TEN_DIGITS) {
      return IsoText.read(text, DateTimeZone.UTC);
    }
    if (isSeconds((long) number)) {
      return EpochFormat.POSIX.readBare(text);
    }
    if (DATE.matcher(text).matches() || hasNoClearUnit(number)) {
      throw new UnclearTimeException("it does not look like milliseconds since 1970");
    }
    Optional<String> advice = ShortDates.advice(text);
    if (advice.isPresent()) {
      throw new UnclearTimeException("it looks like a date, not \"millis\"; " + advice.get());
    }
    return EpochFormat.MILLIS.readBare(text);
  }

  /** Ten digits of milliseconds would be early 1970, which nobody means. */
  private static boolean isSeconds(long number) {
    return number >= TEN_DIGITS && number < ELEVEN_DIGITS;
  }

  /** Finer units; seconds from before 2001; and a spreadsheet's days, which have a fraction. */
  private static boolean hasNoClearUnit(double number) {
    double size = Math.abs(number);
    return size >= FOURTEEN_DIGITS
        || (size < ELEVEN_DIGITS && (10 * size >= TEN_DIGITS || size > Math.floor(size)));
  }
}
