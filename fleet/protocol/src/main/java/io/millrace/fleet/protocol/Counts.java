package io.millrace.fleet.protocol;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.common.base.Enums;
import io.millrace.ingest.Outcome;
import java.util.EnumMap;
import java.util.Map;

/** A value for each counter; zero if absent. */
public record Counts(@JsonValue Map<Counter, Long> values) {
  public static final Counts NONE = new Counts(Map.of());

  /** What is stored may have counters that are no longer kept. */
  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Counts read(Map<String, Long> stored) {
    Map<Counter, Long> values = new EnumMap<>(Counter.class);
    stored.forEach(
        (name, value) ->
            Enums.getIfPresent(Counter.class, name)
                .toJavaUtil()
                .ifPresent(counter -> values.put(counter, value)));
    return new Counts(values);
  }

  public static Counts of(Counter counter, long value) {
    return NONE.plus(counter, value);
  }

  /** What the parser counted in one batch of input. */
  public static Counts of(Outcome outcome) {
    return of(Counter.READ, outcome.read())
        .plus(Counter.FILTERED, outcome.filtered())
        .plus(Counter.REJECTED, outcome.rejected());
  }

  /** For rows that passed no other stage. */
  public static Counts stored(long events, long rows) {
    return of(Counter.UPLOADED, events)
        .plus(Counter.STORED, events)
        .plus(Counter.ROWS_STORED, rows);
  }

  public long get(Counter counter) {
    return values.getOrDefault(counter, 0L);
  }

  public Counts plus(Counter counter, long value) {
    return value == 0 ? this : plus(new Counts(Map.of(counter, value)));
  }

  public Counts plus(Counts other) {
    Map<Counter, Long> sums = new EnumMap<>(Counter.class);
    sums.putAll(values);
    other.values.forEach((counter, value) -> sums.merge(counter, value, Long::sum));
    return new Counts(sums);
  }

  /** What was sent over a hop, and has neither arrived nor been found missing. */
  public long inTransit(Hop hop) {
    return get(hop.sent) - get(hop.received) - get(hop.missing);
  }
}
