package io.millrace.druid.extension;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.apache.druid.query.aggregation.variance.VarianceAggregatorFactory;
import org.jspecify.annotations.Nullable;

/** Reads any number as a double, since the older extension cannot ask a column for its type. */
final class Variance extends VarianceAggregatorFactory {
  @JsonCreator
  Variance(
      @JsonProperty("name") String name,
      @JsonProperty("fieldName") String fieldName,
      @JsonProperty("estimator") @Nullable String estimator,
      @JsonProperty("inputType") @Nullable String inputType) {
    super(name, fieldName, estimator, requireNonNullElse(inputType, "double"));
  }
}
