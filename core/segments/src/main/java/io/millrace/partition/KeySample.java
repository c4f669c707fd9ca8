package io.millrace.partition;

import io.millrace.columns.Block;
import io.millrace.columns.Rollup;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * An even sample of the rows that will be stored, and their number.
 *
 * <p>It keeps the smallest hashes of the roll-up keys, so a key counts once however often it
 * occurs.
 */
final class KeySample {
  private static final int SIZE = 1 << 16;

  private final List<String> dimensions;
  private final NavigableMap<Long, List<List<String>>> smallest = new TreeMap<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private long rows;

  KeySample(List<String> dimensions) {
    this.dimensions = dimensions;
  }

  void add(Block block) {
    rows += block.count();
    long[] hashes =
        block.schema().rollup() ? Rollup.keyHashes(block) : random.longs(block.count()).toArray();
    PartitionKeys keys = new PartitionKeys(block, dimensions);
    for (int row = 0; row < hashes.length; row++) {
      long hash = HashCommon.murmurHash3(hashes[row]) >>> 1;
      if (smallest.size() < SIZE || hash < smallest.lastKey()) {
        smallest.put(hash, keys.of(row));
        if (smallest.size() > SIZE) {
          smallest.pollLastEntry();
        }
      }
    }
  }

  /** Exact for a small input, and otherwise within about half a percent. */
  double storedRows() {
    return smallest.size() < SIZE
        ? (double) smallest.size()
        : Math.min((double) rows, (SIZE - 1) * (0x1p63 / (double) smallest.lastKey()));
  }

  Collection<List<List<String>>> keys() {
    return smallest.values();
  }
}
