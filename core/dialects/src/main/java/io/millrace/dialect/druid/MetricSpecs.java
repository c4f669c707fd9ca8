package io.millrace.dialect.druid;

import io.millrace.columns.Aggregator;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Aggregators;
import io.millrace.druid.expression.Expression;
import io.millrace.druid.expression.Filter;
import io.millrace.pipeline.Columns;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** One aggregator of a {@code metricsSpec}, as its {@link Aggregator} sees it. */
public record MetricSpecs(SpecNode node, String name) implements AggregatorSpec {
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

    return new MetricSpecs(spec, claim.apply(name.isPresent() ? name : spec.require("name")))
        .rule(filters);
  }

  private Columns.MetricRule rule(List<Filter> filters) {
    Map<String, Aggregator> known = Aggregators.byType();
    Aggregator aggregator = known.get(type());
    if (aggregator == null) {
      throw node.get("type")
          .unsupported("aggregator", String.join(", ", known.keySet()) + " or filtered");
    }
    Aggregator.Reading reading = node.convert(() -> aggregator.read(this));
    Expression expression =
        reading.input() == Aggregator.Input.EXPRESSION
            ? node.require("expression").expression()
            : null;
    return new Columns.MetricRule(
        reading.metric(), reading.fields(), expression, filters, reading.input());
  }

  @Override
  public String type() {
    return text("type");
  }

  @Override
  public boolean has(String key) {
    return node.get(key).isPresent();
  }

  @Override
  public String text(String key) {
    return node.require(key).text();
  }

  @Override
  public List<String> texts(String key) {
    return node.get(key).texts();
  }

  @Override
  public boolean flag(String key, boolean fallback) {
    return node.get(key).flag(fallback);
  }

  @Override
  public int number(String key, int fallback, int min, int max) {
    return (int) node.get(key).number(fallback, min, max);
  }

  @Override
  public String oneOf(String key, String... words) {
    return node.get(key).oneOf(words);
  }

  @Override
  public <T> T parse(String key, Function<String, T> parser) {
    return node.require(key).parse(parser);
  }

  @Override
  public Set<String> inputsOf(String key) {
    return node.require(key).expression().inputs();
  }

  @Override
  public void accept(String... keys) {
    node.accept(keys);
  }
}
