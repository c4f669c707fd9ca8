package io.millrace.fleet.streams;

import com.google.common.collect.Comparators;
import java.time.Clock;
import java.time.Duration;

/**
 * Tells when an application's transaction has waited long enough. Its tasks share one, as they do
 * their thread and their transaction.
 *
 * <p>A transaction costs more than a second of a steady stream's bookkeeping does. So while nothing
 * waits for what is in it, it may last several commit intervals. That holds up no reader, since its
 * records stay in the producer until it commits, unless they fill a batch.
 */
public final class CommitPace {
  static final int BATCH_BYTES = 256 << 10;

  private static final int LAZY_INTERVALS = 5;

  /** Well inside a transaction's time-out. */
  private static final Duration LONGEST = Duration.ofSeconds(5);

  private static final long NEVER = Long.MAX_VALUE;

  private final Duration interval;
  private final Clock clock;
  private long hurriedAt = NEVER;
  private long busyAt;
  private long bytes;

  public CommitPace(Duration interval, Clock clock) {
    this.interval = interval;
    this.clock = clock;
    busyAt = clock.millis();
  }

  /** How long a transaction lasts if nothing waits for it. */
  Duration lazyInterval() {
    return Comparators.max(
        interval, Comparators.min(LONGEST, interval.multipliedBy(LAZY_INTERVALS)));
  }

  /** The transaction now has something that is waited for. */
  void hurry() {
    busyAt = clock.millis();
    hurriedAt = Math.min(hurriedAt, busyAt);
  }

  /** Timers fire only between polls. They matter most while one thing is leading to the next. */
  Duration pollWait() {
    boolean calm = Math.abs(clock.millis() - busyAt) > lazyInterval().toMillis();
    return calm ? interval : interval.dividedBy(4);
  }

  void sent(int recordBytes) {
    bytes += recordBytes;
    // The other half is for what Kafka adds to each record.
    if (bytes > BATCH_BYTES / 2) {
      hurry();
    }
  }

  boolean isDue() {
    return hurriedAt != NEVER && Math.abs(clock.millis() - hurriedAt) >= interval.toMillis();
  }

  void committed() {
    hurriedAt = NEVER;
    bytes = 0;
  }
}
