package io.millrace.columns;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CaseFormat;
import org.jspecify.annotations.Nullable;

/** A column whose values roll up: numbers by a {@code fold}, and states by an {@code aggregate}. */
public record Metric(
    String name, ValueType type, @Nullable Fold fold, @Nullable Aggregate aggregate) {
  /** How two values become one. A count is a sum of ones. */
  public enum Fold {
    SUM,
    MIN,
    MAX
  }

  public Metric(String name, ValueType type, Fold fold) {
    this(name, type, fold, null);
  }

  public Metric(String name, Aggregate aggregate) {
    this(name, ValueType.STATE, null, aggregate);
  }

  /**
   * The JSON of the Druid aggregator that merges the stored column again, such as longSum for a
   * count.
   */
  public ObjectNode combining() {
    ObjectNode json =
        aggregate != null
            ? aggregate.combining()
            : Aggregate.typed(
                CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, type + "_" + fold));
    json.put("name", name);
    return aggregate != null && !aggregate.hasFieldName() ? json : json.put("fieldName", name);
  }

  /** Only for a metric of states. */
  public Aggregate states() {
    return requireNonNull(aggregate);
  }

  long combine(long left, long right) {
    if (type.isFloating()) {
      return Double.doubleToLongBits(
          combineDoubles(Double.longBitsToDouble(left), Double.longBitsToDouble(right)));
    }
    return switch (requireNonNull(fold)) {
      case SUM -> left + right;
      case MIN -> Math.min(left, right);
      case MAX -> Math.max(left, right);
    };
  }

  private double combineDoubles(double left, double right) {
    return switch (requireNonNull(fold)) {
      case SUM -> left + right;
      case MIN -> Math.min(left, right);
      case MAX -> Math.max(left, right);
    };
  }
}
