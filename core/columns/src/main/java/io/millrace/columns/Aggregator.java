package io.millrace.columns;

import io.millrace.plugin.Extension;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a {@code metricsSpec}. Its types include the one that its {@link Aggregate#combining}
 * names, since a stored segment's metadata is read as a spec. For a sketch, extend {@code
 * SketchAggregator}.
 */
public interface Aggregator extends Extension {
  /** What the parser takes from the fields of each event. */
  enum Input {
    /**
     * The field as a number, or 1 if there is no field. A sketch also takes serialized sketches.
     */
    NUMBER,
    /** The number that the spec's {@code expression} gives. */
    EXPRESSION,
    /** The field as text, a long or a double. Each element of a list is text. */
    VALUES,
    /** The same, but all is text. */
    TEXTS,
    /** A serialized sketch, as bytes or in Base64. */
    SKETCHES,
    /** For a first or last: a number, at the time in a second field. */
    TIMED_NUMBER,
    /** The same for text. */
    TIMED_TEXT,
    /** For an expression aggregator: all its fields together. */
    ROW
  }

  /** A metric, and what feeds it. */
  record Reading(Metric metric, Input input, List<String> fields) {}

  /** An {@link IllegalArgumentException} refuses the spec. */
  Reading read(AggregatorSpec spec);

  /**
   * The class of its settings, if its metrics have a state. A block names it by its {@code
   * JsonTypeName}, or else by {@link #type}.
   */
  default Optional<Class<? extends Aggregate>> settings() {
    return Optional.empty();
  }

  /** The types of complex column, as a segment names them, that it reads; and how each is shown. */
  default Map<String, StoredType> columnTypes() {
    return Map.of();
  }

  /**
   * A value of such a column. It comes as a sketch's bytes, unless Druid's library has a class for
   * it.
   */
  default Aggregated stored(Object value) {
    return (Aggregated) value;
  }

  /** The same value as a query shows it. */
  default @Nullable Object shown(Object value) {
    return value;
  }
}
