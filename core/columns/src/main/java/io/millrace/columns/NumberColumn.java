package io.millrace.columns;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LongSummaryStatistics;

/**
 * Longs, or the bits of doubles.
 *
 * @param values zero where the row is null
 * @param nulls the rows that have no value
 */
public record NumberColumn(long[] values, BitSet nulls) implements Column {
  public static NumberColumn allNull(int rows) {
    BitSet nulls = new BitSet(rows);
    nulls.set(0, rows);
    return new NumberColumn(new long[rows], nulls);
  }

  @Override
  public NumberColumn select(int[] rows) {
    long[] selected = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      selected[i] = values[rows[i]];
    }
    BitSet selectedNulls = new BitSet();
    if (!nulls.isEmpty()) {
      for (int i = 0; i < rows.length; i++) {
        selectedNulls.set(i, nulls.get(rows[i]));
      }
    }
    return new NumberColumn(selected, selectedNulls);
  }

  /** The rows of a column of longs, by rising value. Those of one value keep their order. */
  public int[] order() {
    int[] order = new int[values.length];
    Arrays.setAll(order, row -> row);
    LongSummaryStatistics range = Arrays.stream(values).summaryStatistics();
    int rowBits = Integer.SIZE - Integer.numberOfLeadingZeros(values.length);
    if (Long.numberOfLeadingZeros(range.getMax() - range.getMin()) <= rowBits) {
      IntArrays.stableSort(order, (a, b) -> Long.compare(values[a], values[b]));
      return order;
    }
    // Times come in long rising runs, which the JDK's sort finds and merges.
    long[] keys = new long[values.length];
    for (int row = 0; row < keys.length; row++) {
      keys[row] = (values[row] - range.getMin()) << rowBits | row;
    }
    Arrays.sort(keys);
    for (int at = 0; at < keys.length; at++) {
      order[at] = (int) (keys[at] & ((1L << rowBits) - 1));
    }
    return order;
  }

  @Override
  public long footprint() {
    return (long) Long.BYTES * values.length;
  }

  /** Collects values by row number. Setting a row again replaces its value. */
  public static final class Builder {
    private final BitSet nulls = new BitSet();
    private long[] values;
    private int lastNull = -1;

    public Builder(int expectedRows) {
      values = new long[expectedRows];
    }

    public void set(int row, long value) {
      if (row >= values.length) {
        values = Arrays.copyOf(values, 2 * row + 1);
      }
      values[row] = value;
      if (row <= lastNull) {
        nulls.clear(row);
      }
    }

    public void setNull(int row) {
      set(row, 0);
      nulls.set(row);
      lastNull = Math.max(lastNull, row);
    }

    public NumberColumn build(int rows) {
      return new NumberColumn(Arrays.copyOf(values, rows), nulls.get(0, rows));
    }
  }
}
