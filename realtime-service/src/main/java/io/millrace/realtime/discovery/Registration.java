package io.millrace.realtime.discovery;

import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a replica listed from when it joins until it leaves. A listed server that Druid's
 * Coordinator cannot reach stops it from loading any segment. So one that no server of Druid has
 * followed for a while stands back, and tries again later.
 */
public final class Registration implements AutoCloseable {
  private static final String DISCOVERY = "Druid's discovery";
  private static final String REACH = "Druid's live queries";

  // Together they do not divide the Coordinator's period of a minute.
  private static final Duration WAIT_FOR_DRUID = Duration.ofSeconds(20);
  private static final Duration STAND_BACK = Duration.ofSeconds(25);

  private final Discovery discovery;
  private final BooleanSupplier isFollowed;
  private final Problems problems;
  private final Clock clock;
  private final AtomicReference<@Nullable DruidNode> wanted = new AtomicReference<>();
  private volatile boolean listed;
  private Instant ignoredSince = Instant.MIN;
  private Instant awayUntil = Instant.MIN;
  private boolean closed;

  public Registration(
      Discovery discovery, BooleanSupplier isFollowed, Problems problems, Clock clock) {
    this.discovery = discovery;
    this.isFollowed = isFollowed;
    this.problems = problems;
    this.clock = clock;
  }

  /** Takes effect at the next {@link #renew}. Only the first call counts. */
  public void join(DruidNode node) {
    wanted.compareAndSet(null, node);
  }

  public boolean isListed() {
    return listed;
  }

  /** Is called every second or so, and may wait for the network. */
  public synchronized void renew() {
    if (closed) {
      return;
    }
    DruidNode node = wanted.get();
    Instant now = clock.instant();
    boolean followed = isFollowed.getAsBoolean();
    if (followed) {
      problems.clear(REACH);
    }
    if (followed || !listed) {
      ignoredSince = now;
    } else if (node != null && now.isAfter(ignoredSince.plus(WAIT_FOR_DRUID))) {
      awayUntil = now.plus(STAND_BACK);
      problems.report(
          REACH,
          "no server of Druid reads this replica's segments at %s; check that Druid runs, uses this discovery, reaches that address and is let in there"
              .formatted(node.url()));
    }
    list(now.isBefore(awayUntil) ? null : node);
  }

  /** Leaves for good. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      if (wanted.get() != null) {
        list(null);
      }
      discovery.close();
    }
  }

  private void list(@Nullable DruidNode node) {
    try {
      if (node == null) {
        listed = false;
        discovery.deregister();
      } else {
        discovery.register(node);
        listed = true;
      }
      problems.clear(DISCOVERY);
    } catch (IOException | RuntimeException e) {
      listed = false;
      problems.retrying(DISCOVERY, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
