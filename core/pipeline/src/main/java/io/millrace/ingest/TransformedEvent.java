package io.millrace.ingest;

import io.millrace.columns.Schema;
import io.millrace.druid.Filter;
import io.millrace.druid.Scope;
import io.millrace.format.BadEventException;
import io.millrace.format.Event;
import io.millrace.format.Field;
import io.millrace.pipeline.Pipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The current event after its {@code transformSpec}. */
final class TransformedEvent {
  private final Event event;
  private final Field rawTime;
  private final TimeParser timeParser;
  private final Field parsedTime = new Field(Schema.TIME_NAME);
  private final Field finalTime = new Field(Schema.TIME_NAME);
  private final Map<String, Input> computedByName = new HashMap<>();
  private final Input[] computed;
  private final @Nullable Input computedTime;
  private final @Nullable Supplier<Boolean> filter;

  TransformedEvent(Pipeline pipeline, Event event) {
    this.event = event;
    rawTime = event.field(pipeline.time().name());
    timeParser = new TimeParser(pipeline.time());
    Scope untransformed =
        new InputScope(
            name -> new Input(name.equals(Schema.TIME_NAME) ? parsedTime : event.field(name)));
    pipeline
        .transforms()
        .expressions()
        .forEach(
            (name, formula) ->
                computedByName.put(name, new Input(name, formula.bind(untransformed))));
    computed = computedByName.values().toArray(Input[]::new);
    computedTime = computedByName.get(Schema.TIME_NAME);
    Filter condition = pipeline.transforms().filter();
    filter = condition == null ? null : condition.bind(new InputScope(this::input));
  }

  /** Moves to the event that was just decoded, and returns its time. */
  long next() {
    for (Input input : computed) {
      input.reset();
    }
    long time = timeParser.millis(rawTime);
    parsedTime.setLong(time);
    if (computedTime != null) {
      time = TimeParser.computedMillis(computedTime.get());
    }
    finalTime.setLong(time);
    return time;
  }

  boolean passesFilter() {
    try {
      return filter == null || filter.get();
    } catch (BadEventException e) {
      throw e;
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      throw new BadEventException(
          BadEventException.Kind.TRANSFORM, "the filter failed: " + Input.describe(e));
    }
  }

  Input input(String name) {
    if (name.equals(Schema.TIME_NAME)) {
      return new Input(finalTime);
    }
    return computedByName.containsKey(name) ? computedByName.get(name) : input(event.field(name));
  }

  /** A field of the input, or the transform that shadows it. */
  Input input(Field field) {
    return computedByName.getOrDefault(field.name(), new Input(field));
  }
}
