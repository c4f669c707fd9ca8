package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Positions;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Tidying;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Proposes the small updates that keep a catalog true and tidy. */
final class Housekeeper {
  /** Far longer than a proposal takes to be published. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int PATHS_PER_SWEEP = 10_000;

  private final FleetSettings.Upkeep settings;
  private final Catalogs catalogs;
  private final DeepStorage storage;
  private final FleetClient client;
  private final @Nullable DruidPublisher druid;
  private final Clock clock;

  /** The commit that each catalog was at when an update was last proposed for it. */
  private final Cache<Proposal, Long> proposed =
      CacheBuilder.newBuilder().expireAfterWrite(PATIENCE).build();

  private record Proposal(String datasource, CatalogUpdate update) {}

  Housekeeper(
      FleetSettings.Upkeep settings,
      Catalogs catalogs,
      DeepStorage storage,
      FleetClient client,
      @Nullable DruidPublisher druid,
      Clock clock) {
    this.settings = settings;
    this.catalogs = catalogs;
    this.storage = storage;
    this.client = client;
    this.druid = druid;
    this.clock = clock;
  }

  /** Keeps a stream's spec in deep storage, so that a rebuild needs nothing else. */
  void noteSpec(String datasource, @Nullable StreamSpec stream) {
    if (stream != null
        && catalogs.cached(datasource, Catalog::specs).stream()
            .noneMatch(each -> each.time() == stream.time())) {
      propose(datasource, new CatalogUpdate.NoteSpec(stream.version()));
    }
  }

  /** Does the same for the offsets of partitions that have yet to bring a row. */
  void noteStarts(String datasource, List<Positions> topics) {
    for (Positions read : topics) {
      Map<Integer, Long> noted =
          catalogs.cached(datasource, catalog -> catalog.offsets(read.topic(), read.topicId()));
      if (!noted.keySet().containsAll(read.offsets().keySet())) {
        propose(datasource, new CatalogUpdate.NoteStart(read));
      }
    }
  }

  /** Hidden files stay for as long as Druid may not have heard of what hid them. */
  void tidy(String datasource) {
    boolean free = druid == null || druid.hasKeptUp(datasource, settings.keepCompacted());
    long forever = Duration.ofDays(365_000).toMillis();
    CatalogUpdate.Tidy tidy =
        free
            ? new CatalogUpdate.Tidy(
                settings.keepReplaced().toMillis(), settings.keepCompacted().toMillis())
            : new CatalogUpdate.Tidy(forever, forever);
    if (catalogs.cached(datasource, catalog -> new Tidying(catalog, clock.millis()).isDue(tidy))) {
      propose(datasource, tidy);
    }
  }

  /** Finds old uploads that were never committed. The coordinator has the last word on each. */
  void sweep(String datasource) throws IOException {
    PipelineId stream = PipelineId.stream(datasource);
    // A stream that is held up may yet report what it has uploaded, so its uploads do not age.
    long since = requireNonNullElse(client.state(stream).waitingSince(), clock.millis());
    Instant before = Instant.ofEpochMilli(since).minus(settings.orphanAge());
    List<String> old =
        SegmentFile.stored(storage, datasource).stream()
            .filter(file -> file.written().isBefore(before))
            .map(DeepStorage.Entry::path)
            .toList();
    List<String> orphans =
        catalogs.cached(datasource, catalog -> new Tidying(catalog, 0).unreferenced(old));
    for (List<String> some : Lists.partition(orphans, PATHS_PER_SWEEP)) {
      client.propose(stream, new CatalogUpdate.Sweep(some));
    }
  }

  private void propose(String datasource, CatalogUpdate update) {
    Long commit = catalogs.cached(datasource, Catalog::number);
    Proposal proposal = new Proposal(datasource, update);
    if (!commit.equals(proposed.getIfPresent(proposal))) {
      client.propose(PipelineId.stream(datasource), update);
      proposed.put(proposal, commit);
    }
  }
}
