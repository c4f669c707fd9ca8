package io.millrace.ingest;

import com.google.common.base.Splitter;
import com.google.common.primitives.Floats;
import io.millrace.columns.Dimension;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberText;
import io.millrace.columns.StateColumn;
import io.millrace.columns.ValueType;
import io.millrace.druid.expression.Casts;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import io.millrace.pipeline.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds each listed column to what it reads of the event, once for all the blocks to come. */
final class ColumnInputs {
  private final TransformedEvent event;
  private final NulledValues nulled;
  private final List<Supplier<Appender>> appenders = new ArrayList<>();

  ColumnInputs(
      Columns columns, TransformedEvent event, NulledValues nulled, LongSupplier position) {
    this.event = event;
    this.nulled = nulled;
    Set<String> coordinates =
        columns.dimensions().stream()
            .flatMap(rule -> rule.coordinates().stream())
            .collect(Collectors.toSet());
    for (Columns.DimensionRule rule : columns.dimensions()) {
      String name = rule.dimension().name();
      // As in Druid, a coordinate is stored only as part of its point.
      boolean absorbed = coordinates.contains(name) && rule.dimension().type() != ValueType.SPATIAL;
      appenders.add(
          dimension(
              rule,
              absorbed ? new InputField(new Field(name)) : event.input(name),
              columns.rollup()));
    }
    columns.metrics().forEach(rule -> appenders.add(metric(rule, position)));
  }

  /** Empty columns: the dimensions, and then the metrics. */
  List<Appender> newAppenders() {
    return appenders.stream().map(Supplier::get).toList();
  }

  private Supplier<Appender> dimension(
      Columns.DimensionRule rule, InputField field, boolean rollup) {
    Dimension dimension = rule.dimension();
    if (dimension.type().isNumber()) {
      NumberConverter converter =
          new NumberConverter(dimension.name(), dimension.type(), false, nulled);
      return () -> new NumberAppender(field, converter);
    }
    InputField input =
        switch (dimension.type()) {
          case SPATIAL -> point(rule, field);
          case NESTED ->
              dimension.castTo() == null
                  ? field
                  : cast(dimension.name(), dimension.castTo(), field);
          default -> field;
        };
    DictionaryEntries entries =
        dimension.type() == ValueType.NESTED
            ? DictionaryEntries.nested(rollup)
            : DictionaryEntries.strings(rule.lists());
    return () -> new TextAppender(input, entries);
  }

  private InputField cast(String name, String type, InputField field) {
    UnaryOperator<@Nullable Object> cast = Casts.to(type);
    UnaryOperator<@Nullable Object> uncut = Casts.to("DOUBLE");
    return event.derive(
        name,
        () -> {
          Object value = field.get().value();
          Object result;
          try {
            result = cast.apply(value);
          } catch (NumberFormatException | ArithmeticException e) {
            throw new BadEventException(
                BadEventException.Kind.VALUE, name, "in \"" + name + "\", " + e.getMessage());
          } catch (IllegalArgumentException e) {
            result = null;
          }
          if (result == null && value != null) {
            if (Casts.isNumeric(type) && NumberText.hasDigit(BadEventException.excerpt(value))) {
              throw BadEventException.notANumber(value, name, "is not a number");
            }
            nulled.add(name, value);
          } else if (result instanceof Long
              && !(value instanceof Long)
              && uncut.apply(value) instanceof Double number
              && NumberConverter.hasFraction(number)) {
            nulled.addCut(name, value);
          }
          return result;
        });
  }

  /** The dimension's own field if it has a value, and otherwise the coordinates joined. */
  private InputField point(Columns.DimensionRule rule, InputField joined) {
    String name = rule.dimension().name();
    List<InputField> parts = rule.coordinates().stream().map(event::input).toList();
    int expected = parts.isEmpty() ? 2 : parts.size();
    return event.derive(
        name,
        () -> {
          List<String> texts = texts(joined).toList();
          String point =
              String.join(
                  ",",
                  texts.isEmpty() ? parts.stream().flatMap(ColumnInputs::texts).toList() : texts);
          List<String> numbers = Splitter.on(',').trimResults().splitToList(point);
          if (numbers.size() == expected
              && numbers.stream()
                  .map(Floats::tryParse)
                  .allMatch(each -> each != null && Float.isFinite(each))) {
            return point;
          }
          nulled.add(name, point);
          return null;
        });
  }

  private static Stream<String> texts(InputField input) {
    Object value = input.get().value();
    List<?> list = DictionaryEntries.asList(value);
    return (list != null ? list.stream() : Stream.ofNullable(value)).map(String::valueOf);
  }

  private Supplier<Appender> metric(Columns.MetricRule rule, LongSupplier position) {
    Metric metric = rule.metric();
    List<BooleanSupplier> filters = rule.filters().stream().map(event::condition).toList();
    BooleanSupplier passes = () -> filters.stream().allMatch(BooleanSupplier::getAsBoolean);
    List<InputField> fields = rule.fields().stream().map(event::input).toList();
    if (metric.type() == ValueType.STATE) {
      StateAppender.Feeder always = new AggregateInputs(rule, fields, nulled).feeder(position);
      StateAppender.Feeder feeder =
          filters.isEmpty()
              ? always
              : column -> {
                if (passes.getAsBoolean()) {
                  always.feed(column);
                }
              };
      return () -> new StateAppender(feeder, new StateColumn.Builder());
    }
    InputField value = numberInput(rule, fields);
    Long otherwise = fields.isEmpty() && rule.expression() == null ? Long.valueOf(0) : null;
    InputField input =
        filters.isEmpty()
            ? value
            : event.derive(
                metric.name(), () -> passes.getAsBoolean() ? value.get().value() : otherwise);
    NumberConverter converter = new NumberConverter(metric.name(), metric.type(), true, nulled);
    return () -> new NumberAppender(input, converter);
  }

  private InputField numberInput(Columns.MetricRule rule, List<InputField> fields) {
    if (rule.expression() != null) {
      return event.number(
          rule.metric().name(), rule.expression(), rule.metric().type() == ValueType.LONG);
    }
    Field one = new Field("");
    one.setLong(1);
    return fields.isEmpty() ? new InputField(one) : fields.get(0);
  }
}
