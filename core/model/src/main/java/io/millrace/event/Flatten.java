package io.millrace.event;

import io.millrace.druid.expression.Extractor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fields that are taken from inside a nested event.
 *
 * @param discoverRoot whether the event's own top-level fields can be discovered too
 * @param foldCase whether top-level names are read in lower case
 */
public record Flatten(boolean discoverRoot, boolean foldCase, List<Rule> rules) {
  public static final Flatten NONE = new Flatten(true, false, List.of());

  /** How one field gets its value. */
  public sealed interface Rule {
    String name();
  }

  /** A plain chain of names, which is followed while the event is read. */
  public record Chain(String name, List<String> keys) implements Rule {}

  /**
   * An expression, which needs the event as a tree: all of it, or only what is under {@code
   * rootKey}.
   */
  public record Computed(String name, Extractor extractor, @Nullable String rootKey)
      implements Rule {}
}
