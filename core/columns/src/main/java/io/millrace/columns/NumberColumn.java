package io.millrace.columns;

import java.util.Arrays;
import java.util.BitSet;

/**
 * Longs, or the bits of doubles.
 *
 * @param values zero where the row is null
 * @param nulls the rows that have no value
 */
public record NumberColumn(long[] values, BitSet nulls) implements Column {
  static NumberColumn allNull(int rows) {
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
