package io.millrace.fleet.stage;

import com.google.common.collect.Comparators;
import java.time.Duration;

/** How long something that keeps failing rests before it is tried again. */
public final class Backoff {
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration LONGEST = Duration.ofSeconds(15);

  private Backoff() {}

  /** The rest after some failures in a row, counted from 1. It doubles with each. */
  public static Duration after(int failures) {
    return Comparators.min(FIRST.multipliedBy(1L << Math.min(failures - 1, 16)), LONGEST);
  }
}
