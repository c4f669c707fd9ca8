package io.millrace.columns;

import java.util.Arrays;

/** Gives each distinct run of bytes an id, counting from 1, without making a string of it. */
public final class TextDictionary {
  /** The entry's offset and hash slot, and what sorting it takes later. */
  private static final int OVERHEAD_PER_ENTRY = 36;

  private static final int SHORT = 2 * Long.BYTES;

  private byte[] bytes = new byte[64];

  /** Entry {@code id} is the bytes from {@code offsets[id]} to {@code offsets[id + 1]}. */
  private int[] offsets = new int[8];

  /** Open addressing. A slot holds 32 bits of hash above the id, or zero. */
  private long[] slots = new long[16];

  private int size = 1;

  public int intern(byte[] source, int start, int length) {
    // Most values fit two words, and then no branch depends on their length.
    long head = Hashes.head(source, start, length);
    long tail = Hashes.head(source, start + Long.BYTES, length - Long.BYTES);
    int hash =
        (int)
            (length <= SHORT
                ? Hashes.mix(Hashes.mix(Hashes.mix(length, head), tail), 0)
                : Hashes.of(source, start, length));
    int mask = slots.length - 1;
    for (int at = hash & mask; ; at = (at + 1) & mask) {
      long slot = slots[at];
      if (slot == 0) {
        slots[at] = (long) hash << Integer.SIZE | size;
        return append(source, start, length);
      }
      if ((int) (slot >>> Integer.SIZE) == hash
          && (length <= SHORT
              ? holds((int) slot, head, tail, length)
              : holds((int) slot, source, start, length))) {
        return (int) slot;
      }
    }
  }

  /** The number of ids, null's included. */
  public int size() {
    return size;
  }

  public int byteCount() {
    return offsets[size];
  }

  public Texts texts() {
    int[] lengths = new int[size];
    for (int id = 0; id < size; id++) {
      lengths[id] = offsets[id + 1] - offsets[id];
    }
    return new Texts(bytes, Arrays.copyOf(offsets, size), lengths);
  }

  long footprint() {
    return byteCount() + (long) OVERHEAD_PER_ENTRY * size;
  }

  private boolean holds(int id, long head, long tail, int length) {
    int offset = offsets[id];
    return ((offsets[id + 1] - offset - length)
            | (Hashes.head(bytes, offset, length) ^ head)
            | (Hashes.head(bytes, offset + Long.BYTES, length - Long.BYTES) ^ tail))
        == 0;
  }

  private boolean holds(int id, byte[] source, int start, int length) {
    int offset = offsets[id];
    if (offsets[id + 1] - offset != length) {
      return false;
    }
    // Values are short, and Arrays.equals costs more to set up than this loop takes.
    int last = length - Long.BYTES;
    for (int i = 0; i < last; i += Long.BYTES) {
      if (Hashes.word(bytes, offset + i) != Hashes.word(source, start + i)) {
        return false;
      }
    }
    return Hashes.word(bytes, offset + last) == Hashes.word(source, start + last);
  }

  private int append(byte[] source, int start, int length) {
    int offset = offsets[size];
    if (offset + length + SHORT > bytes.length) {
      bytes = Arrays.copyOf(bytes, offset + length + SHORT + offset / 2);
    }
    System.arraycopy(source, start, bytes, offset, length);
    if (size + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * offsets.length);
    }
    offsets[++size] = offset + length;
    if (size * 5L > slots.length * 3L) {
      growSlots();
    }
    return size - 1;
  }

  private void growSlots() {
    long[] grown = new long[slots.length * (slots.length < 1 << 16 ? 4 : 2)];
    int mask = grown.length - 1;
    for (long slot : slots) {
      if (slot != 0) {
        int at = (int) (slot >>> Integer.SIZE) & mask;
        while (grown[at] != 0) {
          at = (at + 1) & mask;
        }
        grown[at] = slot;
      }
    }
    slots = grown;
  }
}
