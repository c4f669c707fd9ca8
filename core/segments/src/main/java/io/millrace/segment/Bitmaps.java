package io.millrace.segment;

import io.millrace.columns.SparseIds;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.IntUnaryOperator;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** The Roaring bitmaps of a segment. */
final class Bitmaps {
  private Bitmaps() {}

  static SegmentPart of(BitSet rows) {
    RoaringBitmap bitmap = BitSetUtil.bitmapOf(rows);
    bitmap.runOptimize();
    ByteBuffer buffer = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
    bitmap.serialize(buffer);
    return SegmentPart.of(buffer.array());
  }

  /** For each id, the rows that hold it, where each row holds one. */
  static SegmentPart index(int[] ids, int cardinality) {
    SparseIds sparse = SparseIds.of(ids);
    if (sparse == null) {
      return index(ids, cardinality, IntUnaryOperator.identity());
    }
    int[] rows = sparse.rows();
    return index(
        sparse.ids(),
        cardinality,
        at -> rows[at],
        RoaringBitmap.flip(RoaringBitmap.bitmapOf(rows), 0L, ids.length));
  }

  /** The same, given the row that each position of {@code ids} belongs to. */
  static SegmentPart index(int[] ids, int cardinality, IntUnaryOperator rowOfValue) {
    return index(ids, cardinality, rowOfValue, new RoaringBitmap());
  }

  private static SegmentPart index(
      int[] ids, int cardinality, IntUnaryOperator rowOfValue, RoaringBitmap moreOfFirstId) {
    // A counting sort by id leaves each id's rows together and in order.
    int[] next = new int[cardinality + 1];
    for (int id : ids) {
      next[id + 1]++;
    }
    for (int id = 0; id < cardinality; id++) {
      next[id + 1] += next[id];
    }
    int[] rows = new int[ids.length];
    for (int at = 0; at < ids.length; at++) {
      rows[next[ids[at]]++] = rowOfValue.applyAsInt(at);
    }
    IndexedValues bitmaps = new IndexedValues();
    for (int id = 0, from = 0; id < cardinality; from = next[id++]) {
      RoaringBitmap bitmap = id == 0 ? moreOfFirstId : new RoaringBitmap();
      bitmap.addN(rows, from, next[id] - from);
      bitmap.runOptimize();
      bitmap.serialize(bitmaps.add(bitmap.serializedSizeInBytes()));
    }
    return bitmaps.finish();
  }
}
