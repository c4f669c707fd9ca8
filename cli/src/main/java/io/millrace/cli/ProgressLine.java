package io.millrace.cli;

import java.time.Duration;

/** Shows the rate, the share done and the time left, once work has taken long enough to wonder. */
final class ProgressLine {
  private static final Duration PERIOD = Duration.ofMillis(Messages.TERMINAL ? 500 : 5_000);

  private final long startNanos = System.nanoTime();
  private long shownNanos = startNanos;

  void update(String unit, long count, double share) {
    long now = System.nanoTime();
    if (now - shownNanos >= PERIOD.toNanos()) {
      shownNanos = now;
      Messages.progress(line(unit, count, share, (now - startNanos) / 1e9));
    }
  }

  static String line(String unit, long count, double share, double seconds) {
    String line =
        "%,d %s, %,.0f/s, %.0f%% done"
            .formatted(count, unit, count / seconds, Math.floor(100 * share));
    if (share <= 0) {
      return line;
    }
    long left = (long) Math.ceil(seconds * (1 - share) / share);
    return line + ", %d:%02d left".formatted(left / 60, left % 60);
  }
}
