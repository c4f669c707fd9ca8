package io.millrace.morphline.command.text;

import java.util.concurrent.TimeUnit;
import org.kitesdk.morphline.api.MorphlineRuntimeException;

/**
 * What a regular expression is matched against. Java's matching cannot be interrupted, so the text
 * itself throws once it has been read for too long. Not thread-safe.
 */
final class WatchedText implements CharSequence {
  /** The clock is first read after this many steps, so a pause of the JVM fails no usual match. */
  private static final int STEPS_PER_CHECK = 1 << 18;

  private static final long LIMIT_MILLIS = 1_000;

  /** A long text is given more time, since a sound expression needs more too. */
  private static final int CHARACTERS_PER_EXTRA_MILLI = 1_000;

  private String text = "";
  private int stepsToCheck;
  private boolean clockRuns;
  private long startNanos;

  /** Takes the next value, and starts its time anew. */
  WatchedText of(Object value) {
    text = value.toString();
    stepsToCheck = STEPS_PER_CHECK;
    clockRuns = false;
    return this;
  }

  @Override
  public char charAt(int index) {
    if (--stepsToCheck == 0) {
      checkClock();
    }
    return text.charAt(index);
  }

  private void checkClock() {
    stepsToCheck = STEPS_PER_CHECK;
    if (!clockRuns) {
      clockRuns = true;
      startNanos = System.nanoTime();
    }
    long limit = LIMIT_MILLIS + text.length() / CHARACTERS_PER_EXTRA_MILLI;
    if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) > limit) {
      throw new MorphlineRuntimeException(
          "a regular expression ran for over the limit of " + limit + " ms");
    }
  }

  @Override
  public int length() {
    return text.length();
  }

  @Override
  public String subSequence(int start, int end) {
    return text.substring(start, end);
  }

  @Override
  public String toString() {
    return text;
  }
}
