package io.millrace.columns;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The few rows of a column whose id is not 0. Where events have a few of many fields, work that
 * goes by these follows their values, and not their cells.
 */
public record SparseIds(int[] rows, int[] ids) {
  private static final int LEAST_ROWS_PER_VALUE = 6;

  /** Null if there are too many. */
  public static @Nullable SparseIds of(int[] ids) {
    IntArrayList found = new IntArrayList();
    for (int row = 0; row < ids.length; row++) {
      if (ids[row] != 0) {
        if (found.size() == ids.length / LEAST_ROWS_PER_VALUE) {
          return null;
        }
        found.add(row);
      }
    }
    int[] rows = found.toIntArray();
    int[] own = new int[rows.length];
    Arrays.setAll(own, at -> ids[rows[at]]);
    return new SparseIds(rows, own);
  }

  int[] spread(int rowCount) {
    int[] all = new int[rowCount];
    for (int at = 0; at < rows.length; at++) {
      all[rows[at]] = ids[at];
    }
    return all;
  }
}
