package io.millrace.ingest;

import io.millrace.columns.Interval;
import io.millrace.event.BadEventException;
import io.millrace.pipeline.Lateness;
import java.time.Clock;

/** Rejects events outside the window that the spec sets. */
final class LatenessCheck {
  private final Clock clock;
  private final Lateness window;
  private final String field;
  private long present = Interval.ETERNITY.start();

  LatenessCheck(Clock clock, Lateness window, String field) {
    this.clock = clock;
    this.window = window;
    this.field = field;
  }

  /** The clock is read once for a batch of input. */
  void startBatch() {
    if (!window.byEventTime()) {
      present = clock.millis();
    }
  }

  void check(long time) {
    if (window.byEventTime()) {
      present = Math.max(present, time);
    }
    if (window.notBefore() != null && time < window.notBefore()) {
      throw outside(time, "before the spec's earliest time, " + Interval.iso(window.notBefore()));
    }
    if (window.late() != null && time < present - window.late().toMillis()) {
      throw outside(
          time,
          "more than "
              + window.late()
              + (window.byEventTime() ? " behind the latest event" : " ago")
              + ", which the spec does not allow");
    }
    if (window.early() != null && time > present + window.early().toMillis()) {
      throw outside(time, "more than " + window.early() + " ahead, which the spec does not allow");
    }
  }

  private BadEventException outside(long time, String where) {
    return new BadEventException(
        BadEventException.Kind.LATENESS, field, "the time " + Interval.iso(time) + " is " + where);
  }
}
