package io.millrace.columns;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.annotation.JsonTypeIdResolver;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a metric that needs more than one number to roll up, and what they do with its
 * state. It is a record that travels in each block as JSON, so its components are a stored format.
 * {@code name} is always that of the metric.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.CUSTOM, property = "type")
@JsonTypeIdResolver(Aggregators.StoredNames.class)
public interface Aggregate {
  /** The type and options of the Druid aggregator that merges the stored column again. */
  ObjectNode combining();

  /** Whether that aggregator names its input by a {@code fieldName}. */
  default boolean hasFieldName() {
    return true;
  }

  /** Replaces the items of rows by fewer that mean the same, where that pays. */
  StateColumn compact(String name, StateColumn column);

  /** Gives totals if merging can overflow, and asks for the column only then. */
  default Optional<RunningTotals> totals(String name, Supplier<Column> column, int groups) {
    return Optional.empty();
  }

  /** The column as a segment holds it. */
  StoredColumn store(String name, StateColumn column);

  /**
   * The column as a Parquet file holds it: each row's number or text, or the bytes of its sketch.
   */
  Column finish(String name, StateColumn column);

  /** Adds to the current row what a segment holds: null, a number, or an {@link Aggregated}. */
  void addStored(StateColumn.Builder states, @Nullable Object value);

  /** The start of what {@link #combining} returns. */
  static ObjectNode typed(String type) {
    return JsonNodeFactory.instance.objectNode().put("type", type);
  }

  /** What {@link #addStored} throws for a value of another kind. */
  static IllegalArgumentException misfit(Aggregate aggregate, Object value) {
    return new IllegalArgumentException(
        "a column that should hold " + aggregate + " holds a " + value.getClass().getSimpleName());
  }
}
