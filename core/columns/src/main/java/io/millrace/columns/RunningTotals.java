package io.millrace.columns;

/** One metric's total for each group of rows, which tells when a group can take no more. */
public interface RunningTotals {
  /** Adds a row to its group's total. If that overflows, it starts anew with the row: false. */
  boolean add(int group, int row);

  /** {@code values} are the bits of doubles, whose sums must stay within the limit. */
  static RunningTotals floatingSums(long[] values, int groups, double limit) {
    double[] sums = new double[groups];
    return (group, row) -> {
      double value = Double.longBitsToDouble(values[row]);
      double sum = sums[group] + value;
      // An older segment may hold an infinity, which must not split off an empty part.
      boolean fits = sums[group] == 0 || Math.abs(sum) <= limit;
      sums[group] = fits ? sum : value;
      return fits;
    };
  }

  static RunningTotals sums(long[] values, int groups) {
    long[] sums = new long[groups];
    return (group, row) -> {
      long sum = sums[group] + values[row];
      // An overflow leaves a sign that neither term has.
      boolean fits = ((sums[group] ^ sum) & (values[row] ^ sum)) >= 0;
      sums[group] = fits ? sum : values[row];
      return fits;
    };
  }
}
