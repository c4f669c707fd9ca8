package io.millrace.fleet.admin;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.OpenSegment;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.kafka.FollowedTable;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import java.time.Clock;
import java.time.Duration;

/**
 * Has streams publish ahead of their time.
 *
 * @param patience how long it waits for that
 */
public record StreamPublisher(
    FleetClient client,
    FollowedTable<LiveStream> streams,
    Catalogs catalogs,
    Clock clock,
    Duration patience) {
  /** Enough to build the largest open segments. */
  public static final Duration PATIENCE = Duration.ofMinutes(3);

  private static final Duration POLL = Duration.ofMillis(100);

  /** Only asks, and returns the request's ticket. */
  public long ask(String datasource) {
    long ticket = Math.max(clock.millis(), requests(datasource).answered() + 1);
    client.report(new Report.Publish(PipelineId.stream(datasource), Counts.NONE, null, ticket));
    return ticket;
  }

  /**
   * Returns the number of a commit in deep storage that has all that the stream has read so far.
   * Throws {@link NotPublishedException}.
   */
  public long publish(String datasource) {
    return publish(datasource, "The request stands");
  }

  /**
   * Comes before a change of a datasource's rows, which would pass over those in open segments.
   * Throws {@link NotPublishedException}.
   */
  public void beforeChange(String datasource) {
    if (hasOpenSegments(datasource)) {
      publish(datasource, "Nothing was submitted, since it would pass over the live rows");
    }
  }

  /** It reads deep storage only if the stream has events in flight. */
  public boolean hasOpenSegments(String datasource) {
    return client.state(PipelineId.stream(datasource)).inFlight() > 0
        && catalogs.latest(
            datasource,
            catalog -> !catalog.open().all().stream().allMatch(OpenSegment::isPublished));
  }

  private long publish(String datasource, String consequence) {
    long taken = requests(datasource).taken();
    long ticket = ask(datasource);
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      LiveStream.Requests now = requests(datasource);
      boolean committed = now.answered() >= ticket;
      long stored = committed ? catalogs.latest(datasource, Catalog::number) : -1;
      if (stored >= now.commit()) {
        return stored;
      }
      if (waited.elapsed().compareTo(patience) > 0) {
        String reason =
            now.taken() == taken
                ? "no segment writer has taken up the request"
                : committed
                    ? "deep storage does not have its commit"
                    : "its segments are not all built";
        throw new NotPublishedException(
            "%s has not published within %d s: %s. %s. See `millrace status`"
                .formatted(datasource, patience.toSeconds(), reason, consequence));
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
  }

  private LiveStream.Requests requests(String datasource) {
    return streams.values().getOrDefault(datasource, LiveStream.NONE).requests();
  }
}
