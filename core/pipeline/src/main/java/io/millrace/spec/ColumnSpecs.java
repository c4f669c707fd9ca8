package io.millrace.spec;

import com.google.common.base.Ascii;
import io.millrace.columns.Dimension;
import io.millrace.columns.Metric;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Columns.DimensionRule;
import io.millrace.pipeline.Columns.ListHandling;
import io.millrace.pipeline.Columns.MetricRule;
import io.millrace.pipeline.TimeField;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code dimensionsSpec} and {@code metricsSpec}. */
final class ColumnSpecs {
  private static final Pattern AGGREGATOR = Pattern.compile("(long|float|double)(Sum|Min|Max)");

  private final Set<String> names = new HashSet<>();

  private ColumnSpecs() {}

  static Columns read(SpecNode schema, TimeField time, boolean rollup) {
    ColumnSpecs reader = new ColumnSpecs();
    SpecNode spec = schema.get("dimensionsSpec");
    schema.refuseIfSet("projections", "projections are not supported");
    spec.refuseIfSet("spatialDimensions", "spatial dimensions are not supported");
    spec.refuseIfSet(
        "useSchemaDiscovery", "is not supported; list the dimensions or leave them empty");
    if (!spec.get("forceSegmentSortByTime").flag(true)) {
      spec.get("forceSegmentSortByTime").warn("has no effect: rows are sorted by time first");
    }
    List<DimensionRule> dimensions =
        spec.get("dimensions").elements().stream()
            .filter(dimension -> !nameOf(dimension).text().equals(Schema.TIME_NAME))
            .map(reader::dimension)
            .toList();
    List<MetricRule> metrics =
        schema.get("metricsSpec").elements().stream().map(reader::metric).toList();

    Set<String> excluded = new HashSet<>(spec.get("dimensionExclusions").texts());
    excluded.addAll(reader.names);
    excluded.add(time.name());
    excluded.add(Schema.TIME_NAME);
    metrics.stream().map(MetricRule::field).filter(Objects::nonNull).forEach(excluded::add);
    boolean discover = spec.get("includeAllDimensions").flag(false) || dimensions.isEmpty();
    return new Columns(
        dimensions, discover ? new Columns.Discovery(excluded) : null, metrics, rollup);
  }

  private static SpecNode nameOf(SpecNode dimension) {
    return dimension.isObject() ? dimension.require("name") : dimension;
  }

  private DimensionRule dimension(SpecNode spec) {
    String name = claim(nameOf(spec));
    if (!spec.isObject()) {
      return new DimensionRule(
          new Dimension(name, ValueType.STRING, true), ListHandling.SORTED_ARRAY);
    }
    ValueType type = spec.get("type").choice(ValueType.STRING);
    boolean indexed = spec.get("createBitmapIndex").flag(true) && type == ValueType.STRING;
    return new DimensionRule(
        new Dimension(name, type, indexed),
        spec.get("multiValueHandling").choice(ListHandling.SORTED_ARRAY));
  }

  private MetricRule metric(SpecNode spec) {
    SpecNode type = spec.require("type");
    if (type.text().equals("count")) {
      spec.accept("fieldName");
      return new MetricRule(
          new Metric(claim(spec.require("name")), ValueType.LONG, Metric.Fold.SUM), null);
    }
    Matcher parts = AGGREGATOR.matcher(type.text());
    if (!parts.matches()) {
      throw type.refusal(
          "aggregator \"%s\" is not supported; use count, or long, float or double Sum, Min or Max"
              .formatted(type.text()));
    }
    spec.refuseIfSet("expression", "is not supported; compute a field in transformSpec");
    Metric metric =
        new Metric(
            claim(spec.require("name")),
            ValueType.valueOf(Ascii.toUpperCase(parts.group(1))),
            Metric.Fold.valueOf(Ascii.toUpperCase(parts.group(2))));
    return new MetricRule(metric, spec.require("fieldName").text());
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
