package io.millrace.columns;

/** Orders UTF-8 values as Druid's dictionaries are: null first, then by UTF-16 code unit. */
final class TextSort {
  /** A key is this many bytes of the value, and then how many of them the value has. */
  private static final int BYTES_PER_KEY = 7;

  private static final long HIGH_BITS = 0x8080808080808080L;

  private TextSort() {}

  static int[] order(Texts texts) {
    EqualKeyRanges ties = new EqualKeyRanges(texts.size());
    // The values are distinct, so every tie is broken by the time the longer one ends.
    for (int depth = 0; ties.remain(); depth += BYTES_PER_KEY) {
      int skipped = depth;
      ties.breakBy(id -> id == Texts.NULL ? Long.MIN_VALUE : key(texts, id, skipped));
    }
    return ties.order();
  }

  private static long key(Texts texts, int id, int skipped) {
    int length = Math.min(BYTES_PER_KEY, texts.lengths()[id] - skipped);
    if (length < 0) {
      throw new IllegalArgumentException("a dictionary holds the same value twice");
    }
    long word = Hashes.head(texts.bytes(), texts.starts()[id] + skipped, length);
    if ((word & HIGH_BITS) != 0) {
      word = inUtf16Order(word);
    }
    return (Long.reverseBytes(word) | (length + 1)) ^ Long.MIN_VALUE;
  }

  /** UTF-16 puts U+E000 to U+FFFF, whose first bytes are EE and EF, after the four-byte forms. */
  private static long inUtf16Order(long word) {
    long moved = word;
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if ((word >>> shift & 0xFE) == 0xEE) {
        moved += 8L << shift;
      }
    }
    return moved;
  }
}
