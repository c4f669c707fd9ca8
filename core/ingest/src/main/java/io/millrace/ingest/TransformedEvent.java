package io.millrace.ingest;

import io.millrace.columns.Schema;
import io.millrace.druid.expression.Expression;
import io.millrace.druid.expression.Filter;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Pipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The current event after its {@code transformSpec}. */
final class TransformedEvent {
  private final Event event;

  /** Null for a sink, where {@code __time} is a field like any other. */
  private final @Nullable TimeColumn timeColumn;

  private final Field parsedTime = new Field(Schema.TIME_NAME);
  private final Field finalTime = new Field(Schema.TIME_NAME);
  private final Map<String, InputField> computedByName = new HashMap<>();
  private final List<InputField> computed = new ArrayList<>();
  private final @Nullable InputField computedTime;
  private final @Nullable BooleanSupplier filter;

  private record TimeColumn(Field raw, TimeParser parser) {}

  TransformedEvent(Pipeline pipeline, Event event) {
    this.event = event;
    Map<String, Expression> formulas = pipeline.transforms().expressions();
    boolean replaced =
        formulas.containsKey(Schema.TIME_NAME)
            && formulas.values().stream()
                .noneMatch(each -> each.inputs().contains(Schema.TIME_NAME));
    timeColumn =
        pipeline
            .time()
            .map(time -> new TimeColumn(event.field(time.name()), new TimeParser(time, replaced)))
            .orElse(null);
    Function<String, InputField> untransformed =
        name ->
            new InputField(
                timeColumn != null && name.equals(Schema.TIME_NAME)
                    ? parsedTime
                    : event.field(name));
    Set<String> numeric = readAsNumbers(pipeline.columns());
    formulas.forEach(
        (name, formula) ->
            computedByName.put(
                name,
                calculate(
                    name,
                    formula.arithmetic().map(shape -> Calculator.of(shape, untransformed)),
                    (numeric.contains(name) ? formula.forNumericColumn() : formula)
                        .bind(new InputScope(untransformed)))));

    computedTime = computedByName.get(Schema.TIME_NAME);
    Filter condition = pipeline.transforms().filter();
    filter = condition == null ? null : condition(condition);
  }

  /** Moves to the event that was just decoded, and returns its time. */
  long next() {
    for (int i = 0; i < computed.size(); i++) {
      computed.get(i).reset();
    }
    long time = timeColumn == null ? 0 : timeColumn.parser.millis(timeColumn.raw);
    parsedTime.setLong(time);
    if (computedTime != null) {
      time = TimeParser.computedMillis(computedTime.get());
    }
    finalTime.setLong(time);
    return time;
  }

  boolean passesFilter() {
    return filter == null || filter.getAsBoolean();
  }

  BooleanSupplier condition(Filter test) {
    Supplier<Boolean> matches = test.bind(new InputScope(this::input));
    return () -> {
      try {
        return matches.get();
      } catch (RuntimeException | StackOverflowError | LinkageError e) {
        throw InputField.failure("the filter", null, e);
      }
    };
  }

  /** An input that is computed at most once for each event. */
  InputField derive(String name, Supplier<@Nullable Object> computation) {
    return computed(name, field -> field.set(computation.get()));
  }

  /** What an aggregator's expression gives: null or a number, for a {@code whole} column or not. */
  InputField number(String name, Expression formula, boolean whole) {
    return calculate(
        name,
        formula.arithmetic().map(shape -> Calculator.of(shape, this::input)),
        formula.forNumericColumn().bindAsNumber(new InputScope(this::input), whole));
  }

  InputField input(String name) {
    if (name.equals(Schema.TIME_NAME) && (timeColumn != null || computedTime != null)) {
      return new InputField(finalTime);
    }
    return computedByName.containsKey(name) ? computedByName.get(name) : input(event.field(name));
  }

  /** A field of the input, or the transform that shadows it. */
  InputField input(Field field) {
    return computedByName.getOrDefault(field.name(), new InputField(field));
  }

  /** The fields of numeric columns, and those that a metric only calculates with. */
  private static Set<String> readAsNumbers(Columns columns) {
    Set<String> names = new HashSet<>(columns.numericFields());
    for (Columns.MetricRule rule : columns.metrics()) {
      Expression formula = rule.expression();
      if (formula != null && formula.arithmetic().isPresent()) {
        names.addAll(formula.inputs());
      }
    }
    return names;
  }

  private InputField calculate(
      String name, Optional<Calculator> quickly, Supplier<@Nullable Object> otherwise) {
    if (quickly.isEmpty()) {
      return derive(name, otherwise);
    }
    Calculator calculator = quickly.get();
    return computed(
        name,
        field -> {
          if (!calculator.fill(field)) {
            field.set(otherwise.get());
          }
        });
  }

  private InputField computed(String name, Consumer<Field> computation) {
    InputField input = new InputField(name, computation);
    computed.add(input);
    return input;
  }
}
