package io.millrace.ingest;

import com.google.common.math.IntMath;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;

/** Reads the commonest ISO 8601 form, {@code 2024-03-04T10:00:00[.000][Z|+02:00]}, from bytes. */
final class IsoTimes {
  /** The text is some other form, or no time at all. */
  static final long NOT_PLAIN = Long.MIN_VALUE;

  private static final int SECONDS_END = "2024-03-04T10:00:00".length();
  private static final int OFFSET_LENGTH = "+02:00".length();

  private IsoTimes() {}

  static long millis(byte[] text, int from, int to, boolean allowSpace) {
    int sign = to - OFFSET_LENGTH;
    if (sign < from + SECONDS_END
        || text[to - 3] != ':'
        || (text[sign] != '+' && text[sign] != '-')) {
      return inUtc(text, from, to > from && text[to - 1] == 'Z' ? to - 1 : to, allowSpace);
    }
    long local = inUtc(text, from, sign, allowSpace);
    int hours = digits(text, sign + 1, 2);
    int minutes = digits(text, sign + 4, 2);
    if (local == NOT_PLAIN || (hours | minutes) < 0 || hours > 14 || minutes > 59) {
      return NOT_PLAIN;
    }
    return local + (hours * 60 + minutes) * (text[sign] == '+' ? -60_000L : 60_000L);
  }

  private static long inUtc(byte[] text, int from, int end, boolean allowSpace) {
    if (end - from < SECONDS_END || !hasPunctuation(text, from, allowSpace)) {
      return NOT_PLAIN;
    }
    long day =
        epochDay(digits(text, from, 4), digits(text, from + 5, 2), digits(text, from + 8, 2));
    int hour = digits(text, from + 11, 2);
    int minute = digits(text, from + 14, 2);
    int second = digits(text, from + 17, 2);
    int milli = fraction(text, from + SECONDS_END, end);
    if (day == NOT_PLAIN
        || (hour | minute | second | milli) < 0
        || hour > 23
        || minute > 59
        || second > 59) {
      return NOT_PLAIN;
    }
    return (((day * 24 + hour) * 60 + minute) * 60 + second) * 1_000 + milli;
  }

  private static boolean hasPunctuation(byte[] text, int from, boolean allowSpace) {
    return text[from + 4] == '-'
        && text[from + 7] == '-'
        && (text[from + 10] == 'T' || (allowSpace && text[from + 10] == ' '))
        && text[from + 13] == ':'
        && text[from + 16] == ':';
  }

  private static long epochDay(int year, int month, int day) {
    boolean valid =
        year >= 0
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return valid ? LocalDate.of(year, month, day).toEpochDay() : NOT_PLAIN;
  }

  private static int fraction(byte[] text, int from, int to) {
    if (from == to) {
      return 0;
    }
    int count = to - from - 1;
    int value = text[from] == '.' && count >= 1 && count <= 9 ? digits(text, from + 1, count) : -1;
    if (value < 0 || count == 3) {
      return value;
    }
    return count < 3 ? value * IntMath.pow(10, 3 - count) : value / IntMath.pow(10, count - 3);
  }

  /** The value of some digits, or -1. */
  private static int digits(byte[] text, int from, int count) {
    int value = 0;
    for (int at = from; at < from + count; at++) {
      int digit = text[at] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = 10 * value + digit;
    }
    return value;
  }
}
