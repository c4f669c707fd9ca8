package io.millrace.format;

import com.fasterxml.jackson.annotation.JsonValue;
import io.millrace.columns.Interval;
import java.time.Instant;
import java.time.temporal.ChronoField;

/**
 * A point in time from a typed source. As a number it is epoch milliseconds, and as text ISO 8601.
 */
public final class Moment extends Number {
  private static final long serialVersionUID = 1;

  private final long millis;
  private final int nanosOfMilli;

  public Moment(long millis, int nanosOfMilli) {
    this.millis = millis;
    this.nanosOfMilli = nanosOfMilli;
  }

  public static Moment of(Instant instant) {
    return new Moment(instant.toEpochMilli(), instant.get(ChronoField.NANO_OF_SECOND) % 1_000_000);
  }

  public Instant toInstant() {
    return Instant.ofEpochMilli(millis).plusNanos(nanosOfMilli);
  }

  int nanosOfMilli() {
    return nanosOfMilli;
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
