package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregator;
import io.millrace.columns.DecimalMark;
import io.millrace.columns.Items;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberText;
import io.millrace.columns.StateColumn;
import io.millrace.columns.ValueType;
import io.millrace.druid.aggregator.ExpressionAggregator;
import io.millrace.druid.aggregator.PickAggregator;
import io.millrace.druid.aggregator.Reducer;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import io.millrace.format.csv.CommaDecimals;
import io.millrace.pipeline.Columns;
import io.millrace.sketch.SketchSettings;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Feeds the state of a metric with what its {@link Aggregator.Input} asks of each event. */
record AggregateInputs(Columns.MetricRule rule, List<InputField> inputs, NulledValues nulled) {
  /** {@code position} tells which of two events came first in the input. */
  StateAppender.Feeder feeder(LongSupplier position) {
    return switch (rule.input()) {
      case TIMED_NUMBER, TIMED_TEXT ->
          picking((PickAggregator.Pick) rule.metric().states(), position);
      case ROW -> reducing((ExpressionAggregator.Reduction) rule.metric().states());
      case NUMBER -> numbers(inputs.get(0));
      case SKETCHES -> column -> addSketch(inputs.get(0).get(), column);
      case VALUES -> distinct(inputs.get(0), false);
      case TEXTS -> distinct(inputs.get(0), true);
      case EXPRESSION ->
          throw new IllegalArgumentException("an expression cannot feed the state of " + name());
    };
  }

  private StateAppender.Feeder numbers(InputField input) {
    NumberConverter numbers = new NumberConverter(name(), ValueType.DOUBLE, true, nulled);
    return column -> addNumber(input.get(), numbers, column);
  }

  private StateAppender.Feeder distinct(InputField input, boolean allText) {
    return column -> {
      if (input.get().kind() == Field.Kind.OTHER
          && input.get().value() instanceof Aggregated.Sketch) {
        addSketch(input.get(), column);
      } else {
        addDistinct(input.get(), allText, column);
      }
    };
  }

  private static void addDistinct(Field field, boolean allText, StateColumn.Builder column) {
    if (field.kind() == Field.Kind.TEXT) {
      column.add(Items.Kind.TEXT, field.length()).put(field.bytes(), field.start(), field.length());
    } else if (field.kind() == Field.Kind.LONG && !allText) {
      column.add(Items.Kind.LONG, Long.BYTES).putLong(field.longValue());
    } else if (field.value() instanceof Number number && !allText) {
      column.add(Items.Kind.DOUBLE, Double.BYTES).putDouble(number.doubleValue());
    } else if (field.kind() != Field.Kind.NULL) {
      for (Object element :
          requireNonNullElse(
              DictionaryEntries.asList(field.value()), Collections.singletonList(field.value()))) {
        // Druid's own sketch counts a null in a list, as the text "null".
        if (element != null || allText) {
          column.add(
              Items.Kind.TEXT, String.valueOf(DictionaryEntries.text(element)).getBytes(UTF_8));
        }
      }
    }
  }

  /** As in Druid, a sketch of numbers takes serialized sketches too. */
  private void addNumber(Field field, NumberConverter numbers, StateColumn.Builder column) {
    boolean maybeSketch =
        field.kind() == Field.Kind.TEXT
            ? !isNumber(field)
            : field.kind() == Field.Kind.OTHER && serialized(field) != null;
    byte[] sketch = maybeSketch ? sketch(field) : null;
    if (sketch != null) {
      column.add(Items.Kind.PARTIAL, sketch);
    } else if (numbers.convert(field)) {
      column.add(Items.Kind.DOUBLE, Double.BYTES).putLong(numbers.bits());
    }
  }

  private static boolean isNumber(Field text) {
    try {
      return !Double.isNaN(PlainNumbers.plainDouble(text)) || NumberText.read(text.text()) != null;
    } catch (NumberFormatException e) {
      return false;
    }
  }

  private void addSketch(Field field, StateColumn.Builder column) {
    if (field.kind() == Field.Kind.NULL) {
      return;
    }
    byte[] sketch = sketch(field);
    if (sketch == null) {
      throw new BadEventException(
          BadEventException.Kind.VALUE,
          field.name(),
          "\"%s\" in \"%s\" is not a serialized %s"
              .formatted(
                  BadEventException.excerpt(field.value()), field.name(), sketches().columnType()));
    }
    column.add(Items.Kind.PARTIAL, sketch);
  }

  private byte @Nullable [] sketch(Field field) {
    try {
      byte[] bytes =
          requireNonNullElseGet(
              serialized(field), () -> Base64.getDecoder().decode(String.valueOf(field.value())));
      return sketches().checked(bytes);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private static byte @Nullable [] serialized(Field field) {
    if (field.value() instanceof Aggregated.Sketch stored) {
      return stored.bytes();
    }
    return field.value() instanceof byte[] raw ? raw : null;
  }

  private StateAppender.Feeder picking(PickAggregator.Pick pick, LongSupplier position) {
    NumberConverter times = new NumberConverter(rule.fields().get(1), ValueType.LONG, true, nulled);
    NumberConverter numbers = new NumberConverter(name(), pick.values(), true, nulled);
    Field unwrapped = new Field(name());
    return column -> {
      Field field = inputs.get(0).get();
      long time;
      if (field.kind() == Field.Kind.OTHER && field.value() instanceof Aggregated.Picked earlier) {
        time = earlier.time();
        unwrapped.set(earlier.value());
        field = unwrapped;
      } else if (times.convert(inputs.get(1).get())) {
        time = times.bits();
      } else {
        return;
      }
      if (pick.values().isNumber() && numbers.convert(field)) {
        PickAggregator.add(column, Items.Kind.LONG, time, position.getAsLong(), Long.BYTES)
            .putLong(numbers.bits());
      } else if (pick.values().isNumber()) {
        PickAggregator.add(column, Items.Kind.PARTIAL, time, position.getAsLong(), 0);
      } else if (field.kind() != Field.Kind.NULL) { // As in Druid, only a null number can win.
        byte[] text =
            String.valueOf(
                    DictionaryEntries.text(
                        field.value() instanceof Object[] array
                            ? Arrays.asList(array)
                            : field.value()))
                .getBytes(UTF_8);
        // The last character may be cut here, but not one that will be stored.
        int length = (int) Math.min(text.length, pick.maxBytes() + 4L);
        PickAggregator.add(column, Items.Kind.TEXT, time, position.getAsLong(), length)
            .put(text, 0, length);
      }
    };
  }

  private StateAppender.Feeder reducing(ExpressionAggregator.Reduction reduction) {
    Reducer reducer = reduction.reducer(name());
    return column -> {
      List<@Nullable Object> values =
          inputs.stream().map(input -> DictionaryEntries.plain(operand(input.get()))).toList();
      if (reduction.foldsNulls() || values.stream().allMatch(Objects::nonNull)) {
        try {
          reducer.tryOut(values);
        } catch (RuntimeException e) {
          throw InputField.failure("the aggregator", name(), e);
        }
        column.add(Items.Kind.TEXT, NestedValue.encode(values, false));
      }
    };
  }

  /** A reduction runs again in roll-up, where the file's decimal mark is not known. */
  private @Nullable Object operand(Field field) {
    if (field.kind() == Field.Kind.TEXT && DecimalMark.isComma()) {
      Field copy = new Field(field.name());
      copy.set(field.text());
      CommaDecimals.respell(copy);
      return copy.value();
    }
    Object value = field.value();
    if (PlainNumbers.isNotFinite(value)) {
      nulled.add(name(), value);
      return null;
    }
    return value;
  }

  private SketchSettings sketches() {
    return (SketchSettings) rule.metric().states();
  }

  private String name() {
    return rule.metric().name();
  }
}
