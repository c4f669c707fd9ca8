package io.millrace.format;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import org.apache.commons.io.ByteOrderMark;

/** Finds lines in bytes. A line ends with LF, CRLF or a lone CR. */
public final class Lines {
  private static final byte[] BOM = ByteOrderMark.UTF_8.getBytes();

  private Lines() {}

  /** How many lines end in the range. */
  public static int count(byte[] bytes, int from, int to) {
    int count = 0;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = SwarBytes.at(bytes, at, to);
      count += Long.bitCount(SwarBytes.equal(word, '\n'));
      for (long returns = SwarBytes.equal(word, '\r'); returns != 0; returns &= returns - 1) {
        int next = at + SwarBytes.first(returns) + 1;
        count += next == to || bytes[next] != '\n' ? 1 : 0;
      }
    }
    return count;
  }

  /** Tells how many lines end before a position. It is quick while the positions rise. */
  public static IntUnaryOperator counter(byte[] bytes) {
    return new IntUnaryOperator() {
      private int lines;
      private int counted;

      @Override
      public int applyAsInt(int position) {
        lines += count(bytes, counted, position) - count(bytes, position, counted);
        counted = position;
        return lines;
      }
    };
  }

  public static boolean isBreak(byte value) {
    return value == '\n' || value == '\r';
  }

  public static long breaks(long word) {
    return SwarBytes.equal(word, '\n') | SwarBytes.equal(word, '\r');
  }

  /** The position of the first line break, or the end of the range. */
  public static int end(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && !isBreak(bytes[at])) {
      at++;
    }
    return at;
  }

  /** The start of the line after a break. */
  public static int after(byte[] bytes, int lineEnd, int to) {
    boolean crlf = lineEnd + 1 < to && bytes[lineEnd] == '\r' && bytes[lineEnd + 1] == '\n';
    return Math.min(to, lineEnd + (crlf ? 2 : 1));
  }

  /** The start of the last line, which may be unfinished. */
  public static int lastStart(byte[] bytes, int from, int to) {
    int at = to;
    while (at > from && !isBreak(bytes[at - 1])) {
      at--;
    }
    return at;
  }

  public static int skipBlank(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && (bytes[at] == ' ' || bytes[at] == '\t' || isBreak(bytes[at]))) {
      at++;
    }
    return at;
  }

  public static int skipByteOrderMark(byte[] bytes, int from, int to) {
    boolean marked =
        to - from >= BOM.length
            && bytes[from] == BOM[0]
            && Arrays.equals(bytes, from, from + BOM.length, BOM, 0, BOM.length);
    return marked ? from + BOM.length : from;
  }
}
