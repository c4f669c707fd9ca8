package io.millrace.pipeline;

import io.millrace.druid.expression.Expression;
import io.millrace.druid.expression.Filter;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Computed fields by name, and the filter that events must pass.
 *
 * <p>A morphline comes first. Expressions see only what it gives, or the input. The filter and the
 * columns see computed fields too.
 */
public record Transforms(
    Map<String, Expression> expressions,
    @Nullable Filter filter,
    @Nullable MorphlineSpec morphline) {
  /** Whether a morphline gets the bytes of each event, so that no format reads their fields. */
  public boolean takesBytes() {
    return morphline != null && morphline.takesBytes();
  }
}
