package io.millrace.segment;

import io.millrace.columns.ValueType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** Druid's block layout for fixed-width values: little-endian pages of up to 64 KiB, in LZ4. */
final class CompressedValues {
  private static final byte VERSION = 2;
  private static final byte LZ4_ID = 1;
  private static final int PAGE_BYTES = 64 << 10;

  /** Druid's level 9 takes several times as long as either, and saves a tenth. */
  private static final LZ4Compressor QUICK = LZ4Factory.nativeInstance().highCompressor(2);

  /** Only the zero bytes of longs repay a longer search. */
  private static final LZ4Compressor THOROUGH = LZ4Factory.nativeInstance().highCompressor(3);

  /** Puts a range of values into a page. */
  private interface Filler {
    void fill(ByteBuffer page, int from, int count);
  }

  private CompressedValues() {}

  /** Longs, or the bits of doubles. */
  static SegmentPart longs(long[] values, ValueType type) {
    return versioned(
        pages(
            values.length,
            Long.BYTES,
            type.isFloating() ? QUICK : THOROUGH,
            (page, from, count) -> page.asLongBuffer().put(values, from, count)));
  }

  /** Ints, or the bits of floats. */
  static SegmentPart ints(int[] values) {
    return versioned(
        pages(
            values.length,
            Integer.BYTES,
            QUICK,
            (page, from, count) -> page.asIntBuffer().put(values, from, count)));
  }

  /** Dictionary ids, each in as few bytes as the largest needs. */
  static SegmentPart ids(int[] ids, int largest) {
    int width = Math.max(1, Integer.BYTES - Integer.numberOfLeadingZeros(largest) / Byte.SIZE);
    Filler filler =
        (page, from, count) -> {
          // Each write covers the unused high bytes of the one before.
          for (int i = 0; i < count; i++) {
            page.putInt(i * width, ids[from + i]);
          }
        };
    return SegmentPart.concat(
        SegmentPart.of(VERSION, (byte) width), pages(ids.length, width, QUICK, filler));
  }

  private static SegmentPart versioned(SegmentPart pages) {
    return SegmentPart.concat(SegmentPart.of(VERSION), pages);
  }

  private static SegmentPart pages(int total, int width, LZ4Compressor lz4, Filler filler) {
    int perPage = Integer.highestOneBit(PAGE_BYTES / width);
    int pageBytes = Math.min(total, perPage) * width;
    ByteBuffer page = ByteBuffer.allocate(pageBytes + Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    byte[] compressed = new byte[lz4.maxCompressedLength(pageBytes)];
    IndexedValues pages = new IndexedValues();
    for (int from = 0; from < total; from += perPage) {
      int count = Math.min(perPage, total - from);
      filler.fill(page, from, count);
      int length = lz4.compress(page.array(), 0, count * width, compressed, 0);
      pages.add(length).put(compressed, 0, length);
    }
    return SegmentPart.concat(
        SegmentPart.ofInts(total, perPage), SegmentPart.of(LZ4_ID), pages.finish());
  }
}
