package io.millrace.columns;

import java.util.BitSet;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * Rows that share a roll-up key.
 *
 * @param groupOfRow the group of each row
 * @param firstRows one row of each group
 */
record RowGroups(int[] groupOfRow, int[] firstRows) {
  /**
   * These groups, split wherever a metric would overflow. The parts of a group stay next to each
   * other. {@code columns} is asked only for the metrics that can overflow.
   */
  RowGroups withoutOverflow(Schema schema, IntFunction<Column> columns) {
    for (int index = schema.firstMetric();
        index < schema.columnCount() && firstRows.length < groupOfRow.length;
        index++) {
      int metric = index;
      RowGroups parts =
          totals(schema.metric(metric), () -> columns.apply(metric)).map(this::split).orElse(this);
      if (parts.firstRows.length > firstRows.length) {
        // With both signs in it, a part can overflow where its whole group did not.
        return parts.withoutOverflow(schema, columns);
      }
    }
    return this;
  }

  private Optional<RunningTotals> totals(Metric metric, Supplier<Column> column) {
    if (metric.type() == ValueType.STATE) {
      return metric.states().totals(metric.name(), column, firstRows.length);
    }
    if (metric.fold() != Metric.Fold.SUM) {
      return Optional.empty();
    }
    long[] values = ((NumberColumn) column.get()).values();
    if (metric.type().isFloating()) {
      double limit = metric.type() == ValueType.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE;
      return areSmall(values, limit)
          ? Optional.empty()
          : Optional.of(RunningTotals.floatingSums(values, firstRows.length, limit));
    }
    return areSmall(values)
        ? Optional.empty()
        : Optional.of(RunningTotals.sums(values, firstRows.length));
  }

  /** Whether no choice of the values can add up to more than a long holds. */
  private static boolean areSmall(long[] values) {
    long bits = 0;
    for (long value : values) {
      bits |= value ^ (value >> 63);
    }
    return bits < Long.MAX_VALUE / values.length;
  }

  /** The same for the bits of doubles, with room for rounding. */
  private static boolean areSmall(long[] values, double limit) {
    // Without their signs, doubles are in the order of their bits.
    long bound = Double.doubleToLongBits(limit / 2 / values.length);
    long excess = 0;
    for (long value : values) {
      excess |= bound - (value & Long.MAX_VALUE);
    }
    return excess >= 0;
  }

  private RowGroups split(RunningTotals totals) {
    int[] partOfRow = new int[groupOfRow.length];
    int[] splits = new int[firstRows.length];
    for (int row = 0; row < groupOfRow.length; row++) {
      int group = groupOfRow[row];
      splits[group] += totals.add(group, row) ? 0 : 1;
      partOfRow[row] = splits[group];
    }
    int[] firstPart = new int[firstRows.length + 1];
    for (int group = 0; group < firstRows.length; group++) {
      firstPart[group + 1] = firstPart[group] + 1 + splits[group];
    }
    int[] firstRowOfPart = new int[firstPart[firstRows.length]];
    for (int row = groupOfRow.length - 1; row >= 0; row--) {
      partOfRow[row] += firstPart[groupOfRow[row]];
      firstRowOfPart[partOfRow[row]] = row;
    }
    return new RowGroups(partOfRow, firstRowOfPart);
  }

  /** One value for each group: the shared value of a key column, the fold of any other. */
  Column reduce(Schema schema, int index, Column column, boolean compact) {
    if (schema.isKey(index) || firstRows.length == groupOfRow.length) {
      return column.select(firstRows);
    }
    Metric metric = schema.metric(index);
    if (column instanceof StateColumn states) {
      StateColumn gathered = states.gather(groupOfRow, firstRows.length);
      return compact ? metric.states().compact(metric.name(), gathered) : gathered;
    }
    return fold(metric, (NumberColumn) column);
  }

  private NumberColumn fold(Metric metric, NumberColumn column) {
    long[] values = column.values();
    BitSet nulls = column.nulls();
    long[] folded = new long[firstRows.length];
    boolean[] hasValue = new boolean[firstRows.length];
    for (int row = 0; row < values.length; row++) {
      if (!nulls.get(row)) {
        int group = groupOfRow[row];
        folded[group] = hasValue[group] ? metric.combine(folded[group], values[row]) : values[row];
        hasValue[group] = true;
      }
    }
    BitSet foldedNulls = new BitSet();
    for (int group = 0; group < folded.length; group++) {
      if (!hasValue[group]) {
        foldedNulls.set(group);
      }
    }
    return new NumberColumn(folded, foldedNulls);
  }
}
