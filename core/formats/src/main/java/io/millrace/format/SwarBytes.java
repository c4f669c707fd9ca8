package io.millrace.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches eight bytes at a time. A result has the high bit set in each byte that was found. */
public final class SwarBytes {
  /** The high bits of a word are those of the bytes that are not ASCII. */
  public static final long HIGH_BITS = 0x8080808080808080L;

  /** What stands for the bytes past the end of a range. */
  public static final byte FILLER = '0';

  private static final long ONES = 0x0101010101010101L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private SwarBytes() {}

  /** The eight bytes at a position, which the array must have. */
  public static long at(byte[] bytes, int position) {
    return (long) LONGS.get(bytes, position);
  }

  /** The same, with the filler in place of the bytes from {@code end} on. */
  public static long at(byte[] bytes, int position, int end) {
    int count = end - position;
    if (count >= Long.BYTES) {
      return at(bytes, position);
    }
    long word = 0;
    if (position + Long.BYTES <= bytes.length) {
      word = at(bytes, position) & ~(-1L << (Byte.SIZE * count));
    } else {
      for (int i = 0; i < count; i++) {
        word |= (bytes[position + i] & 0xFFL) << (Byte.SIZE * i);
      }
    }
    return word | (FILLER * ONES) << (Byte.SIZE * count);
  }

  /** Every byte that has this value. */
  public static long equal(long word, int value) {
    long differences = word ^ ((value & 0xFF) * ONES);
    return ~(((differences & ~HIGH_BITS) + ~HIGH_BITS) | differences) & HIGH_BITS;
  }

  /** The first byte under an ASCII limit, and perhaps others after it. */
  public static long below(long word, int limit) {
    return (word - limit * ONES) & ~word & HIGH_BITS;
  }

  /** How many of a word's first bytes are decimal digits. */
  public static int leadingDigits(long word) {
    long values = word ^ ('0' * ONES);
    return first((((values & ~HIGH_BITS) + (0x80 - 10) * ONES) | values) & HIGH_BITS);
  }

  /** The number that some leading digits spell. */
  public static long valueOfDigits(long word, int count) {
    long digits =
        (word & (0x0F * ONES)) << (4 * (Long.BYTES - count)) << (4 * (Long.BYTES - count));
    long pairs = (digits * 10 + (digits >>> 8)) & 0x00FF00FF00FF00FFL;
    long fours = (pairs * 100 + (pairs >>> 16)) & 0x0000FFFF0000FFFFL;
    return (fours * 10_000 + (fours >>> 32)) & 0xFFFFFFFFL;
  }

  /** The place in its word of the first byte that was found. */
  public static int first(long found) {
    return Long.numberOfTrailingZeros(found) >>> 3;
  }
}
