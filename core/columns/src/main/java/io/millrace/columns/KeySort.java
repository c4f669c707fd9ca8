package io.millrace.columns;

/** Sorts items by signed keys, in place: a radix sort on only those bits in which keys differ. */
final class KeySort {
  private static final int INSERTION_LIMIT = 40;
  private static final int MAX_DIGIT_BITS = 10;

  private KeySort() {}

  static void sort(long[] keys, int[] items, int from, int to) {
    if (to - from <= INSERTION_LIMIT) {
      insertionSort(keys, items, from, to);
      return;
    }
    long min = keys[from];
    long max = min;
    boolean sorted = true;
    for (int i = from + 1; i < to; i++) {
      sorted &= keys[i] >= max;
      min = Math.min(min, keys[i]);
      max = Math.max(max, keys[i]);
    }
    if (sorted) {
      return;
    }
    int digitBits = Math.min(MAX_DIGIT_BITS, bitLength(to - from) - 2);
    int shift = Math.max(0, bitLength(max - min) - digitBits);
    int[] ends = distribute(keys, items, from, to, min, shift, (int) ((max - min) >>> shift) + 1);
    if (shift > 0) {
      int start = from;
      for (int end : ends) {
        sort(keys, items, start, end);
        start = end;
      }
    }
  }

  /** Swaps every item into the bucket of its digit, and returns where each bucket ends. */
  private static int[] distribute(
      long[] keys, int[] items, int from, int to, long min, int shift, int buckets) {
    int[] ends = new int[buckets];
    for (int i = from; i < to; i++) {
      ends[(int) ((keys[i] - min) >>> shift)]++;
    }
    int[] next = new int[buckets];
    for (int bucket = 0, at = from; bucket < buckets; bucket++) {
      next[bucket] = at;
      at += ends[bucket];
      ends[bucket] = at;
    }
    for (int bucket = 0; bucket < buckets; bucket++) {
      for (int at = next[bucket]; at < ends[bucket]; at++) {
        long key = keys[at];
        int item = items[at];
        for (int digit = (int) ((key - min) >>> shift);
            digit != bucket;
            digit = (int) ((key - min) >>> shift)) {
          int target = next[digit]++;
          long displacedKey = keys[target];
          int displacedItem = items[target];
          keys[target] = key;
          items[target] = item;
          key = displacedKey;
          item = displacedItem;
        }
        keys[at] = key;
        items[at] = item;
      }
    }
    return ends;
  }

  private static void insertionSort(long[] keys, int[] items, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long key = keys[i];
      int item = items[i];
      int at = i;
      for (; at > from && keys[at - 1] > key; at--) {
        keys[at] = keys[at - 1];
        items[at] = items[at - 1];
      }
      keys[at] = key;
      items[at] = item;
    }
  }

  private static int bitLength(long value) {
    return Long.SIZE - Long.numberOfLeadingZeros(value);
  }
}
