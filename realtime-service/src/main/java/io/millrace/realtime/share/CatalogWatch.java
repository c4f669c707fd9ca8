package io.millrace.realtime.share;

import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.hold.CatalogView;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest view of one datasource's catalog. It has one reading under way at most. */
final class CatalogWatch {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final String datasource;
  private final CatalogReader reader;
  private final Clock clock;

  private @Nullable CatalogView view;
  private long revision;
  private @Nullable Instant readingSince;
  private @Nullable Instant outdatedSince;
  private @Nullable Throwable failure;
  private int failures;
  private Instant restsUntil = Instant.MIN;

  CatalogWatch(String datasource, CatalogReader reader, Clock clock) {
    this.datasource = datasource;
    this.reader = reader;
    this.clock = clock;
  }

  /** Begins to read it, if it has been read neither at this revision nor within this time. */
  synchronized void refresh(long latestRevision, Duration maxAge) {
    Instant now = clock.instant();
    if (view != null && revision == latestRevision) {
      outdatedSince = null;
    } else if (outdatedSince == null) {
      outdatedSince = now;
    }
    boolean due =
        view == null
            || outdatedSince != null
            || Math.abs(now.toEpochMilli() - view.readAt()) >= maxAge.toMillis();
    if (due && readingSince == null && !now.isBefore(restsUntil)) {
      readingSince = now;
      reader.read(datasource, view, read -> succeeded(read, latestRevision), this::failed);
    }
  }

  synchronized Optional<CatalogView> view() {
    return Optional.ofNullable(view);
  }

  /** Whether it has for long lacked a commit that it was told of. */
  synchronized boolean isOutdated() {
    return isLongAgo(outdatedSince);
  }

  synchronized Optional<String> problem() {
    if (isLongAgo(readingSince)) {
      return Optional.of("deep storage does not answer; waiting for it");
    }
    return Optional.ofNullable(failure)
        .map(
            cause ->
                "cannot read the catalog: " + Problems.describe(cause) + "; waiting to try again");
  }

  private synchronized void succeeded(CatalogView read, long atRevision) {
    view = read;
    revision = atRevision;
    readingSince = null;
    outdatedSince = null;
    failure = null;
    failures = 0;
  }

  private synchronized void failed(Throwable cause) {
    readingSince = null;
    failure = cause;
    restsUntil = clock.instant().plus(Backoff.after(++failures));
  }

  private boolean isLongAgo(@Nullable Instant time) {
    return time != null && time.plus(PATIENCE).isBefore(clock.instant());
  }
}
