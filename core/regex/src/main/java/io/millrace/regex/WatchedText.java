package io.millrace.regex;

import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntToLongFunction;

/**
 * What a regular expression is matched against. Java's matching cannot be interrupted, so the text
 * itself throws once it has been read for too long. Not thread-safe.
 *
 * <p>It is final since a third kind of text, beside strings, would keep the JIT from inlining
 * {@link #charAt} in any match.
 */
public final class WatchedText implements CharSequence {
  /** The clock is first read after this many steps, so a pause of the JVM fails no usual match. */
  private static final int STEPS_PER_CHECK = 1 << 18;

  private final IntToLongFunction limitMillis;
  private final Function<String, RuntimeException> failure;
  private String text = "";
  private int stepsToCheck;
  private boolean clockRuns;
  private long startNanos;

  /**
   * @param limitMillis the time for a text of some length; only a long match asks for it
   * @param failure makes what is thrown, from its message
   */
  public WatchedText(IntToLongFunction limitMillis, Function<String, RuntimeException> failure) {
    this.limitMillis = limitMillis;
    this.failure = failure;
  }

  /** Takes the next value, and starts its time anew. */
  public WatchedText of(Object value) {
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
    long limit = limitMillis.applyAsLong(text.length());
    if (TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos) > limit) {
      throw failure.apply("a regular expression ran for over the limit of " + limit + " ms");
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
