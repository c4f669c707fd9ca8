package io.millrace.columns;

/** A column whose values are folded together when rows roll up. */
public record Metric(String name, ValueType type, Fold fold) {
  /** How two values become one. A count is a sum of ones. */
  public enum Fold {
    SUM,
    MIN,
    MAX
  }

  long combine(long left, long right) {
    if (type.isFloating()) {
      return Double.doubleToLongBits(
          combineDoubles(Double.longBitsToDouble(left), Double.longBitsToDouble(right)));
    }
    return switch (fold) {
      case SUM -> left + right;
      case MIN -> Math.min(left, right);
      case MAX -> Math.max(left, right);
    };
  }

  private double combineDoubles(double left, double right) {
    return switch (fold) {
      case SUM -> left + right;
      case MIN -> Math.min(left, right);
      case MAX -> Math.max(left, right);
    };
  }
}
