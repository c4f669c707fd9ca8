package io.millrace.dialect.druid;

import io.millrace.columns.Dimension;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.druid.expression.Casts;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Columns.DimensionRule;
import io.millrace.pipeline.Columns.ListHandling;
import io.millrace.pipeline.Columns.MetricRule;
import io.millrace.pipeline.TimeField;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads {@code dimensionsSpec} and {@code metricsSpec}. */
final class ColumnSpecs {
  private final Set<String> names = new HashSet<>();

  private ColumnSpecs() {}

  static Columns read(SpecNode schema, TimeField time, boolean rollup) {
    ColumnSpecs reader = new ColumnSpecs();
    SpecNode spec = schema.get("dimensionsSpec");
    schema.refuseIfSet("projections", "projections are not supported");
    if (!spec.get("forceSegmentSortByTime").flag(true)) {
      spec.get("forceSegmentSortByTime").warn("has no effect: rows are sorted by time first");
    }
    List<DimensionRule> dimensions = new ArrayList<>();
    for (SpecNode dimension : spec.get("dimensions").elements()) {
      if (nameOf(dimension).text().equals(Schema.TIME_NAME)) {
        dimension.skip();
      } else {
        dimensions.add(reader.dimension(dimension));
      }
    }
    spec.get("spatialDimensions")
        .elements()
        .forEach(each -> dimensions.add(reader.spatial(each, each.require("dimName"))));
    List<String> coordinates =
        dimensions.stream().flatMap(rule -> rule.coordinates().stream()).toList();
    coordinates.stream()
        .filter(reader.names::contains)
        .forEach(
            name ->
                spec.warn(
                    "\""
                        + name
                        + "\" is a coordinate of a spatial dimension, so as in Druid its own column is null"));
    List<MetricRule> metrics =
        schema.get("metricsSpec").elements().stream()
            .map(each -> MetricSpecs.read(each, reader::claim))
            .toList();

    Set<String> excluded = new HashSet<>(spec.get("dimensionExclusions").texts());
    excluded.addAll(reader.names);
    excluded.addAll(coordinates);
    excluded.add(time.name());
    excluded.add(Schema.TIME_NAME);
    metrics.forEach(rule -> excluded.addAll(rule.inputs()));
    boolean typed = spec.get("useSchemaDiscovery").flag(false);
    boolean discover =
        spec.get("includeAllDimensions").flag(false) || typed || dimensions.isEmpty();
    return new Columns(
        List.copyOf(dimensions),
        discover ? new Columns.Discovery(excluded, typed) : null,
        metrics,
        rollup);
  }

  private static SpecNode nameOf(SpecNode dimension) {
    return dimension.isObject() ? dimension.require("name") : dimension;
  }

  private DimensionRule dimension(SpecNode spec) {
    if (!spec.isObject()) {
      return new DimensionRule(
          new Dimension(claim(spec), ValueType.STRING, true), ListHandling.SORTED_ARRAY, List.of());
    }
    ValueType type = type(spec.get("type"));
    boolean indexed = spec.get("createBitmapIndex").flag(true) && type == ValueType.STRING;
    ListHandling lists = spec.get("multiValueHandling").choice(ListHandling.SORTED_ARRAY);
    if (type == ValueType.SPATIAL) {
      return spatial(spec, nameOf(spec));
    }
    String castTo = null;
    if (type == ValueType.NESTED) {
      spec.accept("formatVersion", "columnFormatSpec");
      castTo = spec.get("castToType").parseIfPresent(Casts::storedType);
    }
    return new DimensionRule(
        new Dimension(claim(nameOf(spec)), type, indexed || type == ValueType.NESTED, castTo),
        lists,
        List.of());
  }

  private static ValueType type(SpecNode type) {
    return switch (type.text("string")) {
      case "string", "long", "float", "double", "spatial" -> type.choice(ValueType.STRING);
      case "auto", "json" -> ValueType.NESTED;
      default -> {
        type.warn(
            "Druid knows no type \"%s\" and stores strings, so Millrace does too; the types are string, long, float, double, auto, json and spatial"
                .formatted(type.text()));
        yield ValueType.STRING;
      }
    };
  }

  private DimensionRule spatial(SpecNode spec, SpecNode name) {
    return new DimensionRule(
        new Dimension(claim(name), ValueType.SPATIAL, true),
        ListHandling.ARRAY,
        spec.get("dims").texts());
  }

  private String claim(SpecNode node) {
    String name = node.text();
    Optional<String> objection = Columns.objectionToName(name);
    if (objection.isPresent()) {
      throw node.refusal(objection.get());
    }
    if (!names.add(name)) {
      throw node.refusal("two columns are named \"" + name + "\"");
    }
    return name;
  }
}
