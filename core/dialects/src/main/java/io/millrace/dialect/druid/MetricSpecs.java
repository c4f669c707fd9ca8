package io.millrace.dialect.druid;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Sets;
import com.google.common.math.IntMath;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Metric;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.druid.aggregator.Reducer;
import io.millrace.druid.expression.Filter;
import io.millrace.pipeline.Columns;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/** Reads one aggregator of a {@code metricsSpec}. */
public final class MetricSpecs {
  private static final Pattern FOLD = Pattern.compile("(long|float|double)(Sum|Min|Max)");
  private static final Pattern PICK =
      Pattern.compile("(long|float|double|string)(First|Last)(Fold)?");

  /** Before Druid had long aggregators, min and max were those of doubles. */
  private static final ImmutableMap<String, String> OLD_NAMES =
      ImmutableMap.of("min", "doubleMin", "max", "doubleMax");

  private final SpecNode spec;
  private final String name;
  private final List<Filter> filters;

  private MetricSpecs(SpecNode spec, String name, List<Filter> filters) {
    this.spec = spec;
    this.name = name;
    this.filters = filters;
  }

  /** {@code claim} checks the node that names the metric, and gives the name. */
  public static Columns.MetricRule read(SpecNode outermost, Function<SpecNode, String> claim) {
    List<Filter> filters = new ArrayList<>();
    SpecNode spec = outermost;
    SpecNode name = spec.get("name");
    while (spec.require("type").text().equals("filtered")) {
      filters.add(spec.require("filter").filter());
      spec = spec.require("aggregator");
      SpecNode inner = spec.get("name");
      name = name.text("").isEmpty() ? inner : name;
    }
    return new MetricSpecs(
            spec, claim.apply(name.isPresent() ? name : spec.require("name")), filters)
        .rule();
  }

  private Columns.MetricRule rule() {
    SpecNode type = spec.require("type");
    Matcher fold = FOLD.matcher(OLD_NAMES.getOrDefault(type.text(), type.text()));
    if (fold.matches()) {
      return folding(
          new Metric(
              name,
              valueType(fold.group(1)),
              Metric.Fold.valueOf(Ascii.toUpperCase(fold.group(2)))));
    }
    Matcher pick = PICK.matcher(type.text());
    if (pick.matches()) {
      int maxBytes = (int) spec.get("maxStringBytes").number(1_024, 0, Integer.MAX_VALUE);
      return stateful(
          new Aggregate.Pick(pick.group(2).equals("Last"), valueType(pick.group(1)), maxBytes),
          List.of(spec.require("fieldName").text(), spec.get("timeColumn").text(Schema.TIME_NAME)),
          false);
    }
    spec.accept(
        "round",
        "shouldFinalize",
        "errorBoundsStdDev",
        "maxStreamLength",
        "finalizeAsBase64Binary");
    return switch (type.text()) {
      case "count" -> {
        spec.accept("fieldName");
        yield new Columns.MetricRule(
            new Metric(name, ValueType.LONG, Metric.Fold.SUM), List.of(), null, filters, false);
      }
      case "expression" -> reduction();
      case "hyperUnique" ->
          sketch(new Aggregate.HyperUnique(), spec.get("isInputHyperUnique").flag(false));
      case "HLLSketchBuild", "HLLSketchMerge", "HLLSketch" ->
          sketch(hll(), !type.text().endsWith("Build"));
      case "thetaSketch" ->
          sketch(
              new Aggregate.Theta(powerOfTwo("size", 1 << 14, 16, 1 << 26)),
              spec.get("isInputThetaSketch").flag(false));
      case "quantilesDoublesSketch", "quantilesDoublesSketchMerge" ->
          sketch(new Aggregate.Quantiles(powerOfTwo("k", 128, 2, 1 << 15)), false);
      case "approxHistogram", "approxHistogramFold" -> sketch(histogram(), false);
      default ->
          throw type.unsupported(
              "aggregator",
              "count, a Sum, Min, Max, First or Last, filtered, expression, hyperUnique, "
                  + "HLLSketchBuild, HLLSketchMerge, thetaSketch, quantilesDoublesSketch or approxHistogram");
    };
  }

  private Columns.MetricRule folding(Metric metric) {
    SpecNode expression = spec.get("expression");
    if (!expression.isPresent()) {
      return new Columns.MetricRule(
          metric, List.of(spec.require("fieldName").text()), null, filters, false);
    }
    if (spec.get("fieldName").isPresent()) {
      throw spec.refusal("give a fieldName or an expression, not both");
    }
    return new Columns.MetricRule(metric, List.of(), expression.expression(), filters, false);
  }

  private Aggregate hll() {
    return new Aggregate.Hll(
        (int) spec.get("lgK").number(12, 4, 21),
        spec.get("tgtHllType").oneOf("HLL_4", "HLL_6", "HLL_8"),
        spec.get("stringEncoding").oneOf("utf16le", "utf8").equals("utf8"));
  }

  private Aggregate histogram() {
    return new Aggregate.Histogram(
        (int) spec.get("resolution").number(50, 1, Short.MAX_VALUE),
        (int) spec.get("numBuckets").number(7, 1, Short.MAX_VALUE),
        requireNonNullElse(
            spec.get("lowerLimit").parseIfPresent(Float::valueOf), Float.NEGATIVE_INFINITY),
        requireNonNullElse(
            spec.get("upperLimit").parseIfPresent(Float::valueOf), Float.POSITIVE_INFINITY));
  }

  private Columns.MetricRule reduction() {
    spec.accept(
        "initialCombineValue",
        "shouldCombineAggregateNullInputs",
        "isNullUnlessAggregated",
        "compare",
        "finalize",
        "maxSizeBytes");
    String accumulator = spec.get("accumulatorIdentifier").text("__acc");
    SpecNode fold = spec.require("fold");
    List<String> listed = spec.get("fields").texts();
    String combine =
        listed.size() == 1
            ? spec.get("combine").text(renamed(fold.text(), listed.get(0)))
            : spec.require("combine").text();
    Set<String> fields = new LinkedHashSet<>(listed);
    fields.addAll(Sets.difference(fold.expression().inputs(), Set.of(accumulator)));
    spec.require("initialValue").expression();
    if (spec.get("combine").isPresent()) {
      spec.get("combine").expression();
    }
    Aggregate.Reduction reduction =
        new Aggregate.Reduction(
            List.copyOf(fields),
            accumulator,
            spec.require("initialValue").text(),
            fold.text(),
            combine,
            spec.get("shouldAggregateNullInputs").flag(true));
    spec.convert(() -> new Reducer(name, reduction));
    return stateful(reduction, reduction.fields(), false);
  }

  /**
   * An expression in which the metric stands where a field did. Longer names and text literals stay
   * as they are.
   */
  private String renamed(String expression, String field) {
    String quoted = Pattern.quote(field);
    return Pattern.compile(
            "\""
                + quoted
                + "\"|(?<![\\w$])"
                + quoted
                + "(?![\\w$]|\\s*\\()|('(?:\\\\.|[^'\\\\])*+'|\"[^\"]*+\")")
        .matcher(expression)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    found.group(1) != null
                        ? found.group()
                        : '"' + StringEscapeUtils.escapeJava(name) + '"'));
  }

  private int powerOfTwo(String key, int fallback, int min, int max) {
    int value = (int) spec.get(key).number(fallback, min, max);
    if (!IntMath.isPowerOfTwo(value)) {
      throw spec.get(key).refusal("must be a power of 2");
    }
    return value;
  }

  private Columns.MetricRule sketch(Aggregate aggregate, boolean prebuilt) {
    return stateful(aggregate, List.of(spec.require("fieldName").text()), prebuilt);
  }

  private Columns.MetricRule stateful(Aggregate aggregate, List<String> fields, boolean prebuilt) {
    return new Columns.MetricRule(new Metric(name, aggregate), fields, null, filters, prebuilt);
  }

  private static ValueType valueType(String name) {
    return ValueType.valueOf(Ascii.toUpperCase(name));
  }
}
