package io.millrace.columns;

import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/** What a segment holds in a column that is neither a dimension nor a plain number. */
public sealed interface Aggregated {
  /** A serialized sketch. As text it is Base64, as Druid shows it. */
  record Sketch(byte[] bytes) implements Aggregated {
    @Override
    @JsonValue
    public String toString() {
      return java.util.Base64.getEncoder().encodeToString(bytes);
    }
  }

  /** A first or last value, and the time of its event. */
  record Picked(long time, @Nullable Object value) implements Aggregated {
    @Override
    public String toString() {
      return String.valueOf(value);
    }
  }
}
