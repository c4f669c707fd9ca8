package io.millrace.ingest;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import io.millrace.druid.expression.TimedRegex;
import io.millrace.druid.time.UnclearTimeException;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A field that a column or filter reads: straight from the event, or computed when first needed.
 */
final class InputField {
  private final Field field;
  private final @Nullable Consumer<Field> computation;
  private boolean computed;

  InputField(Field field) {
    this.field = field;
    computation = null;
  }

  InputField(String name, Consumer<Field> computation) {
    field = new Field(name);
    this.computation = computation;
  }

  Field get() {
    if (computation != null && !computed) {
      compute(computation);
    }
    return field;
  }

  /** The event has changed. */
  void reset() {
    computed = false;
  }

  private void compute(Consumer<Field> filler) {
    try {
      filler.accept(field);
    } catch (RuntimeException | StackOverflowError | LinkageError e) {
      throw failure("the transform", field.name(), e);
    }
    computed = true;
  }

  /** Rejects an event on which something that Druid's library runs has failed. */
  static BadEventException failure(String what, @Nullable String name, Throwable error) {
    Throwable telling = error;
    for (Throwable cause : Throwables.getCausalChain(error)) {
      // A function of Druid's would report these only as an "unknown exception".
      if (cause instanceof ArithmeticException
          || cause instanceof NumberFormatException
          || cause instanceof UnclearTimeException) {
        telling = cause;
      }
      if (cause instanceof BadEventException known) {
        return known;
      }
      if (cause instanceof TimedRegex.TimeoutException timeout) {
        return BadEventException.of(timeout);
      }
    }
    String cause =
        Ascii.truncate(requireNonNullElse(telling.getMessage(), telling.toString()), 300, "...");
    return new BadEventException(
        BadEventException.Kind.TRANSFORM,
        name,
        what + (name == null ? "" : " of \"" + name + "\"") + " failed: " + cause);
  }
}
