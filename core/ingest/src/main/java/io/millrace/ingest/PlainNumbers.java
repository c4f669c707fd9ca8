package io.millrace.ingest;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import io.millrace.columns.NumberText;
import io.millrace.event.Field;
import org.jspecify.annotations.Nullable;

/** Reads the plainest numbers straight from bytes. The rest is left to {@link NumberText}. */
final class PlainNumbers {
  /** The text is not a short run of digits. */
  static final long NOT_PLAIN = Long.MIN_VALUE;

  private static final int MAX_PLAIN_DIGITS = 18;

  private PlainNumbers() {}

  static long plainLong(Field text) {
    byte[] bytes = text.bytes();
    int end = text.start() + text.length();
    boolean negative = text.length() > 1 && bytes[text.start()] == '-';
    int from = negative ? text.start() + 1 : text.start();
    if (from == end || end - from > MAX_PLAIN_DIGITS) {
      return NOT_PLAIN;
    }
    long value = 0;
    for (int at = from; at < end; at++) {
      int digit = bytes[at] - '0';
      if (digit < 0 || digit > 9) {
        return NOT_PLAIN;
      }
      value = 10 * value + digit;
    }
    return negative ? -value : value;
  }

  /** The value of digits with at most a minus, a point and an exponent; NaN for anything else. */
  static double plainDouble(Field text) {
    byte[] bytes = text.bytes();
    int end = text.start() + text.length();
    int from = text.length() > 1 && bytes[text.start()] == '-' ? text.start() + 1 : text.start();
    // The parser would also take Java's 30d and 0x1p3.
    if (from == end
        || !isDigit(bytes[from])
        || !isDigit(bytes[end - 1])
        || (from + 1 < end && (bytes[from + 1] == 'x' || bytes[from + 1] == 'X'))) {
      return Double.NaN;
    }
    int point = text.length() - ".000".length();
    if (point > 0
        && bytes[text.start() + point] == '.'
        && NumberText.mayGroup(point, text.length())) {
      return Double.NaN;
    }
    try {
      double value = JavaDoubleParser.parseDouble(bytes, text.start(), text.length());
      return Double.isInfinite(value) ? Double.NaN : value;
    } catch (NumberFormatException e) {
      return Double.NaN;
    }
  }

  /** Whether it is NaN or an infinity, either of which would wipe out a sum. */
  static boolean isNotFinite(@Nullable Object value) {
    return (value instanceof Double || value instanceof Float)
        && !Double.isFinite(((Number) value).doubleValue());
  }

  private static boolean isDigit(byte value) {
    return value >= '0' && value <= '9';
  }
}
