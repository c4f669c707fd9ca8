package io.millrace.realtime.share;

import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.LiveRows;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.druid.Announcer;
import io.millrace.realtime.hold.CatalogView;
import io.millrace.realtime.hold.Holding;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One datasource's stay on a replica. It is taken in when it is the replica's share, announced once
 * it has caught up, and withdrawn when its successors have it. It is answered for a little longer.
 */
final class Tenancy {
  /** Only a stream with open epochs tells of its commits. */
  private static final Duration UNTOLD_AGE = Duration.ofSeconds(10);

  private static final Duration TOLD_AGE = Duration.ofMinutes(1);
  private static final Duration ANY_AGE = Duration.ofMillis(Long.MAX_VALUE);

  /** Each attempt reads the topics from their beginning, so it rests longer than others do. */
  private static final int REST_FACTOR = 8;

  private final String datasource;
  private final CatalogWatch catalog;
  private final Holdings holdings;
  private final Announcer announcer;
  private final Clock clock;

  private Standing standing = Standing.IDLE;
  private boolean servesRows;
  private @Nullable Long fetchedCommit;
  private @Nullable Instant unwantedSince;
  private @Nullable Throwable failure;
  private int failures;
  private Instant restsUntil = Instant.MIN;

  /** Where it stands after a step. */
  enum Standing {
    /** It has no rows here that anyone needs. */
    IDLE,
    CATCHING_UP,
    /** Druid has yet to fetch its latest ids. */
    ANNOUNCING,
    SERVING,
    /** It may be stale, so it is served but not claimed. */
    IMPAIRED
  }

  Tenancy(
      String datasource,
      CatalogWatch catalog,
      Holdings holdings,
      Announcer announcer,
      Clock clock) {
    this.datasource = datasource;
    this.catalog = catalog;
    this.holdings = holdings;
    this.announcer = announcer;
    this.clock = clock;
  }

  /** Does what is due, and waits for nothing. {@code live} tells whether its stream can be. */
  void step(Shares shares, boolean live, long revision) {
    holdings.of(datasource).flatMap(Holding::failure).ifPresent(this::failed);
    catalog.refresh(revision, maxAge());
    CatalogView view = catalog.view().orElse(null);
    Holding holding = holdings.of(datasource).orElse(null);
    boolean mine = shares.isMine(datasource);
    if (view == null) {
      standing = mine && live ? Standing.CATCHING_UP : Standing.IDLE;
    } else if (holding == null) {
      standing = mine && (live || !view.open().all().isEmpty()) ? takeIn(view) : Standing.IDLE;
    } else {
      holding.see(view);
      boolean needed =
          live || !view.open().all().isEmpty() || holding.summary().unpublishedEvents() > 0;
      if (!holding.isComplete()) {
        standing = mine ? Standing.CATCHING_UP : drop();
      } else if (needed
          && !shares.isTakenOver(datasource, view.open().changedAt(), announcer.isDiscoverable())) {
        standing = serve(holding, view, shares);
      } else {
        standing = linger();
      }
    }
  }

  Standing standing() {
    return standing;
  }

  /** The commit whose ids Druid has, if the replica should say that it holds the datasource. */
  Optional<Long> claim() {
    return Optional.ofNullable(fetchedCommit);
  }

  /** Whether Druid would miss rows if the replica stopped now, or would once it is back. */
  boolean isNeeded() {
    return servesRows
        && (announcer.isDiscoverable()
            || !catalog.view().orElseThrow().open().all().stream()
                .allMatch(OpenSegment::isPublished));
  }

  Optional<String> problem() {
    return catalog
        .problem()
        .or(
            () ->
                Optional.ofNullable(failure)
                    .map(
                        cause ->
                            "cannot hold them: "
                                + Problems.describe(cause)
                                + "; waiting to try again"));
  }

  private Duration maxAge() {
    return holdings
        .of(datasource)
        .map(holding -> holding.hasLooseBlocks() || holdings.isStuck() ? UNTOLD_AGE : TOLD_AGE)
        .orElse(ANY_AGE);
  }

  private Standing takeIn(CatalogView view) {
    if (!clock.instant().isBefore(restsUntil)) {
      holdings.begin(datasource, view);
    }
    return Standing.CATCHING_UP;
  }

  private Standing serve(Holding holding, CatalogView view, Shares shares) {
    unwantedSince = null;
    failure = null;
    if (holdings.isStuck() || catalog.isOutdated()) {
      // Stale rows are better than none, but worse than another replica's.
      announce(shares.isServedByAnother(datasource) ? Map.of() : holding.ids());
      fetchedCommit = null;
      return Standing.IMPAIRED;
    }
    if (!announcer.isFetched(announce(holding.ids()))) {
      return Standing.ANNOUNCING;
    }
    fetchedCommit = view.commit();
    return Standing.SERVING;
  }

  private Standing linger() {
    if (unwantedSince == null) {
      unwantedSince = clock.instant();
      withdraw();
    }
    return unwantedSince.plus(Holding.LINGER).isAfter(clock.instant()) ? Standing.IDLE : drop();
  }

  void failed(Throwable cause) {
    drop();
    failure = cause;
    restsUntil = clock.instant().plus(Backoff.after(++failures).multipliedBy(REST_FACTOR));
  }

  private Standing drop() {
    withdraw();
    holdings.drop(datasource);
    unwantedSince = null;
    return Standing.IDLE;
  }

  private void withdraw() {
    announce(Map.of());
    fetchedCommit = null;
  }

  private long announce(Map<OpenSegment.Id, LiveRows<?>> ids) {
    // The rows of a segment that was open when the topics were lost are not waited for.
    servesRows = ids.values().stream().anyMatch(rows -> rows.events() > 0);
    return announcer.announce(datasource, ids);
  }
}
