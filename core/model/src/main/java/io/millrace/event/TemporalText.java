package io.millrace.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.LocalDate;

/**
 * Writes times as {@link java.sql.Timestamp} does, in UTC. A formatter costs several times as much.
 */
public final class TemporalText {
  public static final int MAX_BYTES = "+999999999-12-31 23:59:59.999999999".length();

  private static final int DAY_MILLIS = 86_400_000;

  private long lastDay = Long.MIN_VALUE;
  private byte[] lastDate = {};

  static String of(TemporalValue moment) {
    byte[] text = new byte[MAX_BYTES];
    return new String(text, 0, new TemporalText().write(moment, text, 0), US_ASCII);
  }

  /** Returns where the text ends. */
  public int write(TemporalValue moment, byte[] out, int from) {
    long day = Math.floorDiv(moment.longValue(), DAY_MILLIS);
    if (day != lastDay) {
      lastDay = day;
      lastDate = LocalDate.ofEpochDay(day).toString().getBytes(US_ASCII);
    }
    System.arraycopy(lastDate, 0, out, from, lastDate.length);
    int at = from + lastDate.length;
    if (moment.grain() == TemporalValue.Grain.DAY) {
      return at;
    }
    int second = Math.floorMod(moment.longValue(), DAY_MILLIS) / 1_000;
    at = pair(' ', second / 3_600, out, at);
    at = pair(':', second / 60 % 60, out, at);
    at = pair(':', second % 60, out, at);
    int nanos = moment.nanosOfSecond();
    if (nanos == 0 && moment.grain() == TemporalValue.Grain.SECOND) {
      return at;
    }
    out[at++] = '.';
    int unit = 100_000_000;
    do {
      out[at++] = (byte) ('0' + nanos / unit);
      nanos %= unit;
      unit /= 10;
    } while (nanos > 0);
    return at;
  }

  private static int pair(char before, int value, byte[] out, int at) {
    out[at] = (byte) before;
    out[at + 1] = (byte) ('0' + value / 10);
    out[at + 2] = (byte) ('0' + value % 10);
    return at + 3;
  }
}
