package io.millrace.pipeline;

import com.google.common.base.CharMatcher;
import io.millrace.columns.Aggregator;
import io.millrace.columns.Dimension;
import io.millrace.columns.Metric;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.druid.expression.Casts;
import io.millrace.druid.expression.Expression;
import io.millrace.druid.expression.Filter;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of an event.
 *
 * @param discovery set when fields that are not listed become dimensions too
 */
public record Columns(
    List<DimensionRule> dimensions,
    @Nullable Discovery discovery,
    List<MetricRule> metrics,
    boolean rollup) {

  /** What is done to a list before it is stored. */
  public enum ListHandling {
    SORTED_ARRAY,
    SORTED_SET,
    ARRAY
  }

  /**
   * A dimension, filled from the field of the same name or, if it is spatial, from its coordinates.
   */
  public record DimensionRule(Dimension dimension, ListHandling lists, List<String> coordinates) {}

  /**
   * A metric and what feeds it. With no fields and no expression, it counts events.
   *
   * @param fields a first or last reads its value and then its time
   * @param filters an event that fails one is left out
   */
  public record MetricRule(
      Metric metric,
      List<String> fields,
      @Nullable Expression expression,
      List<Filter> filters,
      Aggregator.Input input) {
    /** Every field that it reads. */
    public Set<String> inputs() {
      Set<String> inputs = new LinkedHashSet<>(fields);
      if (expression != null) {
        inputs.addAll(expression.inputs());
      }
      filters.forEach(filter -> inputs.addAll(filter.inputs()));
      return inputs;
    }
  }

  /**
   * Which fields never become dimensions.
   *
   * @param typed whether the others keep their types, or become strings
   */
  public record Discovery(Set<String> excluded, boolean typed) {}

  /** The fields that fill numeric dimensions and metrics. */
  public Set<String> numericFields() {
    return Stream.concat(
            dimensions.stream()
                .map(DimensionRule::dimension)
                .filter(each -> each.type().isNumber() || Casts.isNumeric(each.castTo()))
                .map(Dimension::name),
            metrics.stream()
                .filter(
                    rule ->
                        rule.input == Aggregator.Input.NUMBER
                            || rule.input == Aggregator.Input.TIMED_NUMBER)
                .flatMap(rule -> rule.fields().stream().limit(1)))
        .collect(Collectors.toSet());
  }

  /** Whether a field of this name becomes a string dimension. */
  public boolean storesAsText(String field) {
    return dimensions.stream()
        .map(DimensionRule::dimension)
        .filter(each -> each.name().equals(field))
        .findFirst()
        .map(each -> each.type() == ValueType.STRING)
        .orElse(discovery != null && !discovery.typed && !discovery.excluded.contains(field));
  }

  /** Why a segment cannot hold a column of this name, if it cannot. */
  public static Optional<String> objectionToName(String name) {
    if (name.isEmpty()) {
      return Optional.of("a column name cannot be empty");
    }
    if (CharMatcher.anyOf(",\r\n").matchesAnyOf(name)) {
      return Optional.of(
          "Druid cannot read a segment whose column \"%s\" has a comma or line break in its name"
              .formatted(name));
    }
    if (name.equals("index.drd") || name.equals("metadata.drd") || name.equals(Schema.TIME_NAME)) {
      return Optional.of("a segment uses the name \"" + name + "\" itself");
    }
    return Optional.empty();
  }
}
