package io.millrace.druid.aggregator;

import com.google.common.base.Ascii;
import io.millrace.columns.Aggregator;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Metric;
import io.millrace.columns.ValueType;
import java.util.List;

/** Counts, sums, minima and maxima, which are one number each and need no state. */
public final class NumberAggregator implements Aggregator {
  @Override
  public String type() {
    return "count";
  }

  @Override
  public List<String> aliases() {
    return List.of(
        "longSum",
        "longMin",
        "longMax",
        "floatSum",
        "floatMin",
        "floatMax",
        "doubleSum",
        "doubleMin",
        "doubleMax",
        "min",
        "max");
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    if (spec.type().equals(type())) {
      spec.accept("fieldName");
      return new Reading(
          new Metric(spec.name(), ValueType.LONG, Metric.Fold.SUM), Input.NUMBER, List.of());
    }
    String type = Ascii.toUpperCase(spec.type());
    int fold = type.length() - "SUM".length();
    // Before Druid had long aggregators, min and max were those of doubles.
    Metric metric =
        new Metric(
            spec.name(),
            fold == 0 ? ValueType.DOUBLE : ValueType.valueOf(type.substring(0, fold)),
            Metric.Fold.valueOf(type.substring(fold)));
    if (!spec.has("expression")) {
      return new Reading(metric, Input.NUMBER, List.of(spec.text("fieldName")));
    }
    if (spec.has("fieldName")) {
      throw new IllegalArgumentException("give a fieldName or an expression, not both");
    }
    return new Reading(metric, Input.EXPRESSION, List.of());
  }
}
