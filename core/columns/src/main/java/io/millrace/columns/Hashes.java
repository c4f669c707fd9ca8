package io.millrace.columns;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Fast hashes that are the same in every process, so that rows can be routed by them. */
final class Hashes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private Hashes() {}

  static long mix(long hash, long value) {
    long product = (hash ^ value) * GOLDEN_RATIO;
    return product ^ (product >>> 32);
  }

  static long of(byte[] bytes, int start, int length) {
    if (length < Long.BYTES) {
      return mix(GOLDEN_RATIO, mix((long) length << 56, head(bytes, start, length)));
    }
    long hash = mix(GOLDEN_RATIO, length);
    int last = start + length - Long.BYTES;
    for (int at = start; at < last; at += Long.BYTES) {
      hash = mix(hash, word(bytes, at));
    }
    return mix(GOLDEN_RATIO, mix(hash, word(bytes, last)));
  }

  static long word(byte[] bytes, int at) {
    return (long) LONGS.get(bytes, at);
  }

  /** Up to eight bytes, as the low end of a little-endian word. The length may be any. */
  static long head(byte[] bytes, int start, int length) {
    int count = Math.max(0, Math.min(Long.BYTES, length));
    if (start + Long.BYTES <= bytes.length) {
      return word(bytes, start) & ~(-1L << (4 * count) << (4 * count));
    }
    long word = 0;
    for (int i = count - 1; i >= 0; i--) {
      word = word << Byte.SIZE | (bytes[start + i] & 0xFF);
    }
    return word;
  }
}
