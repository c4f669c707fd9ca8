package io.millrace.columns;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;

/**
 * A sort that learns its keys one at a time, most significant first.
 *
 * <p>It keeps the order so far and the ranges in which items still tie. Each new key is fetched and
 * sorted only inside those, so only one key column is in memory at once.
 */
final class EqualKeyRanges {
  /** The next key of an item. */
  interface Keys {
    long of(int item);
  }

  private final int[] order;
  private final long[] keys;

  /** Pairs of start and end positions, each at least two apart. */
  private IntArrayList ranges = new IntArrayList();

  EqualKeyRanges(int count) {
    order = new int[count];
    Arrays.setAll(order, item -> item);
    keys = new long[count];
    keep(ranges, 0, count);
  }

  boolean remain() {
    return !ranges.isEmpty();
  }

  void breakBy(Keys next) {
    IntArrayList remaining = new IntArrayList();
    for (int i = 0; i < ranges.size(); i += 2) {
      int from = ranges.getInt(i);
      int to = ranges.getInt(i + 1);
      for (int at = from; at < to; at++) {
        keys[at] = next.of(order[at]);
      }
      KeySort.sort(keys, order, from, to);
      int start = from;
      for (int at = from + 1; at < to; at++) {
        if (keys[at] != keys[start]) {
          keep(remaining, start, at);
          start = at;
        }
      }
      keep(remaining, start, to);
    }
    ranges = remaining;
  }

  /** The items, sorted by the keys so far. */
  int[] order() {
    return order;
  }

  /** One group for each range of ties and each item that stands alone, in sorted order. */
  RowGroups groups() {
    int[] groupOfRow = new int[order.length];
    IntArrayList firstRows = new IntArrayList();
    for (int at = 0, range = 0; at < order.length; ) {
      int end = at + 1;
      if (range < ranges.size() && ranges.getInt(range) == at) {
        end = ranges.getInt(range + 1);
        range += 2;
      }
      firstRows.add(order[at]);
      for (; at < end; at++) {
        groupOfRow[order[at]] = firstRows.size() - 1;
      }
    }
    return new RowGroups(groupOfRow, firstRows.toIntArray());
  }

  private static void keep(IntArrayList ranges, int from, int to) {
    if (to - from > 1) {
      ranges.add(from);
      ranges.add(to);
    }
  }
}
