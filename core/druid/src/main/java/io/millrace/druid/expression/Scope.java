package io.millrace.druid.expression;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The current event, as an expression or filter sees it. */
public interface Scope {
  /** Gives the field's value in the current event: null, a scalar, a list or a map. */
  Supplier<@Nullable Object> field(String name);

  /** Wraps a computation that reads only this field, so that it runs once per distinct text. */
  <T> Supplier<T> oncePerValue(String name, Supplier<T> computation);
}
