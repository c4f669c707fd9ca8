package io.millrace.druid.view;

import com.google.common.math.IntMath;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Longs in {@link Pages}, each as its distance from the least in one, two, four or eight bytes. */
final class PackedNumbers {
  private static final VarHandle CHARS = view(char[].class);
  private static final VarHandle INTS = view(int[].class);
  private static final VarHandle LONGS = view(long[].class);
  private static final int IN_PAGE = Pages.SIZE - 1;

  private final Pages pages;
  private final int size;
  private final long least;

  /** A value takes two to the power of this many bytes, so none spans pages. */
  private final int shift;

  PackedNumbers(Part part, int[] values) {
    this(part, widened(values));
  }

  PackedNumbers(Part part, long[] values) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (long value : values) {
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    size = values.length;
    least = min;
    shift = IntMath.log2(Math.max(Byte.SIZE, bits), RoundingMode.CEILING) - 3;
    byte[] bytes = new byte[Math.multiplyExact(size, 1 << shift)];
    for (int index = 0; index < size; index++) {
      put(bytes, index << shift, values[index] - least);
    }
    pages = new Pages(part, ByteBuffer.wrap(bytes));
  }

  int size() {
    return size;
  }

  long get(int index) {
    return get(pages.at(index << shift), index);
  }

  int[] toInts() {
    int[] all = new int[size];
    get(all, 0, 0, size);
    return all;
  }

  /** Reads a range. The loops are apart for each width, so that the compiler can unroll them. */
  void get(long[] out, int offset, int start, int length) {
    for (int done = 0; done < length; ) {
      int first = (start + done) << shift;
      byte[] page = pages.at(first);
      int at = first & IN_PAGE;
      int count = Math.min(length - done, (Pages.SIZE - at) >> shift);
      int to = offset + done;
      switch (shift) {
        case 0 -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = least + (page[at + i] & 0xFF);
          }
        }
        case 1 -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = least + (char) CHARS.get(page, at + 2 * i);
          }
        }
        case 2 -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = least + Integer.toUnsignedLong((int) INTS.get(page, at + 4 * i));
          }
        }
        default -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = least + (long) LONGS.get(page, at + 8 * i);
          }
        }
      }
      done += count;
    }
  }

  /** The same for values that were given as ints. */
  void get(int[] out, int offset, int start, int length) {
    int base = (int) least;
    for (int done = 0; done < length; ) {
      int first = (start + done) << shift;
      byte[] page = pages.at(first);
      int at = first & IN_PAGE;
      int count = Math.min(length - done, (Pages.SIZE - at) >> shift);
      int to = offset + done;
      switch (shift) {
        case 0 -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = base + (page[at + i] & 0xFF);
          }
        }
        case 1 -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = base + (char) CHARS.get(page, at + 2 * i);
          }
        }
        default -> {
          for (int i = 0; i < count; i++) {
            out[to + i] = base + (int) INTS.get(page, at + 4 * i);
          }
        }
      }
      done += count;
    }
  }

  /** Reads the values at some indexes. */
  void get(long[] out, int[] indexes, int length) {
    for (int i = 0; i < length; ) {
      int number = pageNumber(indexes[i]);
      byte[] page = pages.at(indexes[i] << shift);
      for (; i < length && pageNumber(indexes[i]) == number; i++) {
        out[i] = get(page, indexes[i]);
      }
    }
  }

  void get(int[] out, int[] indexes, int length) {
    for (int i = 0; i < length; ) {
      int number = pageNumber(indexes[i]);
      byte[] page = pages.at(indexes[i] << shift);
      for (; i < length && pageNumber(indexes[i]) == number; i++) {
        out[i] = (int) get(page, indexes[i]);
      }
    }
  }

  private int pageNumber(int index) {
    return index >>> (Pages.SHIFT - shift);
  }

  private long get(byte[] page, int index) {
    int at = (index << shift) & IN_PAGE;
    return least
        + switch (shift) {
          case 0 -> page[at] & 0xFF;
          case 1 -> (char) CHARS.get(page, at);
          case 2 -> Integer.toUnsignedLong((int) INTS.get(page, at));
          default -> (long) LONGS.get(page, at);
        };
  }

  private void put(byte[] bytes, int at, long distance) {
    switch (shift) {
      case 0 -> bytes[at] = (byte) distance;
      case 1 -> CHARS.set(bytes, at, (char) distance);
      case 2 -> INTS.set(bytes, at, (int) distance);
      default -> LONGS.set(bytes, at, distance);
    }
  }

  private static long[] widened(int[] values) {
    long[] wide = new long[values.length];
    for (int i = 0; i < wide.length; i++) {
      wide[i] = values[i];
    }
    return wide;
  }

  private static VarHandle view(Class<?> array) {
    return MethodHandles.byteArrayViewVarHandle(array, ByteOrder.LITTLE_ENDIAN);
  }
}
