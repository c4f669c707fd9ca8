package io.millrace.writer.upkeep;

import com.google.common.collect.Comparators;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Segment;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Lets realtime servers forget a published segment, once Druid no longer needs them for it. */
final class HandOffs {
  /** The Coordinator may hear of a Historical's segment before every Broker has. */
  static final Duration BROKER_LAG = Duration.ofSeconds(4);

  /** At its default periods, Druid takes up to two minutes. */
  static final Duration OVERDUE = Duration.ofMinutes(5);

  private static final Duration SLOWEST_LOOK = Duration.ofSeconds(15);

  /** Far longer than a proposal takes to be published. */
  private static final Duration REPEAT = Duration.ofSeconds(30);

  private final Catalogs catalogs;
  private final Druid druid;
  private final BiConsumer<PipelineId, CatalogUpdate> proposals;
  private final InstantSource clock;
  private final Map<String, Map<OpenSegment.Key, Wait>> waits = new ConcurrentHashMap<>();

  /** Says why Druid still needs the realtime servers in place of some segments, if it does. */
  interface Druid {
    Druid NONE = (datasource, interval, awaited) -> Optional.empty();

    Optional<String> lacks(String datasource, Interval interval, List<Segment> awaited);
  }

  /**
   * How one published segment stands.
   *
   * @param next when to look again or, if it has no {@code obstacle}, to propose its hand-off
   */
  private record Wait(Instant since, Instant next, @Nullable String obstacle) {}

  HandOffs(
      Catalogs catalogs,
      Druid druid,
      BiConsumer<PipelineId, CatalogUpdate> proposals,
      InstantSource clock) {
    this.catalogs = catalogs;
    this.druid = druid;
    this.proposals = proposals;
    this.clock = clock;
  }

  /** Proposes the hand-offs that are due. Throws if one is overdue. */
  void run(String datasource) throws IOException {
    Map<OpenSegment.Key, Wait> before = waits.getOrDefault(datasource, Map.of());
    Map<OpenSegment.Key, Wait> after = new LinkedHashMap<>();
    List<OpenSegment.Key> due = new ArrayList<>();
    Instant now = clock.instant();
    for (OpenSegment segment : catalogs.cached(datasource, catalog -> catalog.open().all())) {
      if (!segment.isPublished()) {
        continue;
      }
      Wait wait = before.get(segment.key());
      if (wait == null) {
        wait = look(datasource, segment, now);
      } else if (!now.isBefore(wait.next) && wait.obstacle != null) {
        wait = look(datasource, segment, wait.since);
      } else if (!now.isBefore(wait.next)) {
        due.add(segment.key());
        wait = new Wait(wait.since, now.plus(REPEAT), null);
      }
      after.put(segment.key(), wait);
    }
    if (!due.isEmpty()) {
      proposals.accept(PipelineId.stream(datasource), new CatalogUpdate.HandOff(due));
    }
    waits.put(datasource, after);
    for (Wait wait : after.values()) {
      if (wait.obstacle != null && now.isAfter(wait.since.plus(OVERDUE))) {
        throw new IOException(
            "realtime servers still hold rows that were published over %d minutes ago, since %s"
                .formatted(OVERDUE.toMinutes(), wait.obstacle));
      }
    }
  }

  /** The longer it has waited, the more seldom Druid is asked. */
  private Wait look(String datasource, OpenSegment segment, Instant since) {
    List<Segment> awaited = catalogs.cached(datasource, catalog -> catalog.awaitedBy(segment));
    String obstacle;
    try {
      obstacle = druid.lacks(datasource, segment.key().interval(), awaited).orElse(null);
    } catch (UncheckedIOException e) {
      obstacle = Problems.describe(e);
    }
    Instant now = clock.instant();
    Duration pause = Comparators.min(SLOWEST_LOOK, Duration.between(since, now).dividedBy(8));
    return new Wait(since, now.plus(obstacle == null ? BROKER_LAG : pause), obstacle);
  }
}
