package io.millrace.pipeline;

import com.google.common.base.CharMatcher;
import io.millrace.columns.Dimension;
import io.millrace.columns.Metric;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of an event.
 *
 * @param discovery set when fields that are not listed become string dimensions too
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

  /** A dimension, filled from the field of the same name. */
  public record DimensionRule(Dimension dimension, ListHandling lists) {}

  /** A metric and the field that feeds it. With no field it counts events. */
  public record MetricRule(Metric metric, @Nullable String field) {}

  /** The fields that never become discovered dimensions. */
  public record Discovery(Set<String> excluded) {}

  /** The fields that fill numeric dimensions and metrics. */
  public Set<String> numericFields() {
    return Stream.concat(
            dimensions.stream()
                .map(DimensionRule::dimension)
                .filter(each -> each.type() != ValueType.STRING)
                .map(Dimension::name),
            metrics.stream().map(MetricRule::field).filter(Objects::nonNull))
        .collect(Collectors.toSet());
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
