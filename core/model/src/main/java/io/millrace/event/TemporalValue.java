package io.millrace.event;

import com.fasterxml.jackson.annotation.JsonValue;
import io.millrace.columns.Interval;
import java.time.Instant;
import java.time.temporal.ChronoField;

/**
 * A point in time from a typed source. As a number it is epoch milliseconds, and as text ISO 8601.
 */
public final class TemporalValue extends Number {
  private static final long serialVersionUID = 1;
  private static final int NANO_BITS = 20;
  private static final Grain[] GRAINS = Grain.values();

  private final long millis;
  private final int nanosOfMilli;
  private final Grain grain;

  /** How much of it the source's type shows. The order is part of the wire format. */
  public enum Grain {
    NANOSECOND,
    SECOND,
    DAY
  }

  public TemporalValue(long millis, int nanosOfMilli) {
    this(millis, nanosOfMilli, Grain.NANOSECOND);
  }

  private TemporalValue(long millis, int nanosOfMilli, Grain grain) {
    this.millis = millis;
    this.nanosOfMilli = nanosOfMilli;
    this.grain = grain;
  }

  public static TemporalValue unpack(long millis, int rest) {
    return new TemporalValue(millis, rest & ((1 << NANO_BITS) - 1), GRAINS[rest >> NANO_BITS]);
  }

  public static TemporalValue of(Instant instant) {
    return new TemporalValue(
        instant.toEpochMilli(), instant.get(ChronoField.NANO_OF_SECOND) % 1_000_000);
  }

  public Instant toInstant() {
    return Instant.ofEpochMilli(millis).plusNanos(nanosOfMilli);
  }

  public TemporalValue shownTo(Grain other) {
    return new TemporalValue(millis, nanosOfMilli, other);
  }

  int nanosOfSecond() {
    return Math.floorMod(millis, 1_000) * 1_000_000 + nanosOfMilli;
  }

  public Grain grain() {
    return grain;
  }

  /** All but its milliseconds. */
  @SuppressWarnings("EnumOrdinal")
  public int packedRest() {
    return (grain.ordinal() << NANO_BITS) | nanosOfMilli;
  }

  @Override
  public long longValue() {
    return millis;
  }

  @Override
  public int intValue() {
    return (int) millis;
  }

  @Override
  public float floatValue() {
    return (float) millis;
  }

  @Override
  public double doubleValue() {
    return (double) millis;
  }

  @Override
  @JsonValue
  public String toString() {
    return nanosOfMilli == 0 ? Interval.iso(millis) : toInstant().toString();
  }
}
