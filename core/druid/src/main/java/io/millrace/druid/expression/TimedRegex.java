package io.millrace.druid.expression;

import io.millrace.regex.WatchedText;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stops a regular expression that backtracks for too long. */
public final class TimedRegex {
  /** Druid's expressions have no way to carry a setting down to a function. */
  private static final ThreadLocal<Duration> LIMIT =
      ThreadLocal.withInitial(() -> Duration.ofSeconds(1));

  private TimedRegex() {}

  /** A match was given up. */
  public static final class TimeoutException extends RuntimeException {
    private static final long serialVersionUID = 1;

    TimeoutException(String message) {
      super(message, null, false, false);
    }
  }

  /** Sets the time that each later match on this thread may take. */
  public static void limitTo(Duration limit) {
    LIMIT.set(limit);
  }

  /** A matcher whose methods throw {@link TimeoutException}. */
  public static Matcher matcher(Pattern pattern, String text) {
    return pattern.matcher(
        new WatchedText(length -> LIMIT.get().toMillis(), TimeoutException::new).of(text));
  }

  /** Druid's own matching cannot be stopped, so the same work is first done under the limit. */
  static void tryOut(Pattern pattern, String text) {
    long unused = matcher(pattern, text).results().count();
  }
}
