package io.millrace.druid.aggregator;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Sets;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregator;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Column;
import io.millrace.columns.Metric;
import io.millrace.columns.RunningTotals;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredColumn;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Druid's expression aggregator. {@link Reducer} runs it. */
public final class ExpressionAggregator implements Aggregator {
  @Override
  public String type() {
    return "expression";
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    spec.accept(
        "initialCombineValue",
        "shouldCombineAggregateNullInputs",
        "isNullUnlessAggregated",
        "compare",
        "finalize",
        "maxSizeBytes");
    String accumulator = spec.text("accumulatorIdentifier", "__acc");
    String fold = spec.text("fold");
    List<String> listed = spec.texts("fields");
    Set<String> fields = new LinkedHashSet<>(listed);
    fields.addAll(Sets.difference(spec.inputsOf("fold"), Set.of(accumulator)));
    Reduction reduction =
        new Reduction(
            List.copyOf(fields),
            accumulator,
            expression(spec, "initialValue"),
            fold,
            listed.size() == 1 && !spec.has("combine")
                ? renamed(fold, listed.get(0), spec.name())
                : expression(spec, "combine"),
            spec.flag("shouldAggregateNullInputs", true));
    var unused = reduction.reducer(spec.name());
    return new Reading(new Metric(spec.name(), reduction), Input.ROW, reduction.fields());
  }

  @Override
  public Optional<Class<? extends Aggregate>> settings() {
    return Optional.of(Reduction.class);
  }

  private static String expression(AggregatorSpec spec, String key) {
    var unused = spec.inputsOf(key);
    return spec.text(key);
  }

  /**
   * An expression in which the metric stands where a field did. Longer names and text literals stay
   * as they are.
   */
  private static String renamed(String expression, String field, String name) {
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

  /**
   * Its settings.
   *
   * @param fold takes one event's {@code fields} into the {@code accumulator}
   * @param combine joins the accumulator and another, which it knows by the metric's name
   * @param foldsNulls whether an event with a null field is folded too
   */
  @JsonTypeName("Reduction")
  public record Reduction(
      List<String> fields,
      String accumulator,
      String initial,
      String fold,
      String combine,
      boolean foldsNulls)
      implements Aggregate {
    /**
     * For one thread. Throws {@link IllegalArgumentException} with the cause if the results could
     * not be stored.
     */
    public Reducer reducer(String name) {
      return new Reducer(name, this);
    }

    @Override
    public ObjectNode combining() {
      return Aggregate.typed("expression")
          .put("accumulatorIdentifier", accumulator)
          .put("initialValue", initial)
          .put("fold", fold)
          .put("combine", combine)
          .put("shouldAggregateNullInputs", foldsNulls);
    }

    @Override
    public boolean hasFieldName() {
      return false;
    }

    @Override
    public StateColumn compact(String name, StateColumn column) {
      return reducer(name).compact(column);
    }

    @Override
    public Optional<RunningTotals> totals(String name, Supplier<Column> column, int groups) {
      return Optional.of(reducer(name).totals((StateColumn) column.get(), groups));
    }

    @Override
    public StoredColumn store(String name, StateColumn column) {
      Reducer reducer = reducer(name);
      return new StoredColumn.Numbers(reducer.finish(column), reducer.type());
    }

    @Override
    public Column finish(String name, StateColumn column) {
      return reducer(name).finish(column);
    }

    @Override
    public void addStored(StateColumn.Builder states, @Nullable Object value) {
      Reducer.addResult(states, (Number) value);
    }
  }
}
