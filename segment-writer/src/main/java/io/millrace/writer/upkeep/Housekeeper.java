package io.millrace.writer.upkeep;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Positions;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Tidying;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.inputs.StreamInput;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Proposes the small edits that keep a catalog true and tidy. */
final class Housekeeper {
  /** Far longer than a proposal takes to be published. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final int PATHS_PER_SWEEP = 10_000;

  private final Fleet fleet;
  private final Ownership ownership;
  private final @Nullable DruidPublisher mirroring;
  private final FleetSettings.Upkeep settings;

  /** The commit that each catalog was at when an edit was last proposed for it. */
  private final Cache<List<Object>, Long> proposed =
      CacheBuilder.newBuilder().expireAfterWrite(PATIENCE).build();

  Housekeeper(Fleet fleet, Ownership ownership, @Nullable DruidPublisher mirroring) {
    this.ownership = ownership;
    this.fleet = fleet;
    this.mirroring = mirroring;
    settings = fleet.settings().upkeep();
  }

  /** Keeps a stream's spec in deep storage, so that a rebuild needs nothing else. */
  void noteSpec(String datasource) {
    StoredSpec stream = fleet.specs().known(PipelineId.stream(datasource));
    if (stream != null
        && fleet
            .catalogs()
            .cached(
                datasource,
                catalog ->
                    catalog.specs().stream().noneMatch(each -> each.time() == stream.time()))) {
      propose(datasource, new CatalogUpdate.NoteSpec(stream.version()));
    }
  }

  /** Does the same for the offsets of partitions that have yet to bring a row. */
  void noteStarts() {
    List<StreamSpec> streams =
        fleet.specs().activeStreams().stream()
            .filter(stream -> !stream.relayed() && ownership.owns(stream.id().datasource()))
            .toList();
    if (streams.isEmpty()) {
      return;
    }
    Map<String, Checkpoint> checkpoints = fleet.checkpoints().refresh();
    for (StreamInput offsets : fleet.streamOffsets().inputs(streams)) {
      String datasource = offsets.stream().id().datasource();
      Positions read = offsets.positions(offsets.checkpointed(checkpoints));
      if (!fleet
          .catalogs()
          .cached(
              datasource,
              catalog ->
                  catalog
                      .offsets(read.topic(), read.topicId())
                      .keySet()
                      .containsAll(read.offsets().keySet()))) {
        propose(datasource, new CatalogUpdate.NoteStart(read));
      }
    }
  }

  /** Hidden files stay for as long as Druid may not have heard of what hid them. */
  void tidy(String datasource) {
    boolean free = mirroring == null || mirroring.hasKeptUp(datasource, settings.keepCompacted());
    long forever = Duration.ofDays(365_000).toMillis();
    CatalogUpdate.Tidy tidy =
        free
            ? new CatalogUpdate.Tidy(
                settings.keepReplaced().toMillis(), settings.keepCompacted().toMillis())
            : new CatalogUpdate.Tidy(forever, forever);
    if (fleet
        .catalogs()
        .cached(
            datasource, catalog -> new Tidying(catalog, System.currentTimeMillis()).isDue(tidy))) {
      propose(datasource, tidy);
    }
  }

  /** Finds old uploads that were never committed. The catalog has the last word on each. */
  void sweep(String datasource) throws IOException {
    // A stream that is held up may yet report what it has uploaded, so its uploads do not age.
    Long heldUpSince = new FleetClient(fleet).account(PipelineId.stream(datasource)).waitingSince();
    Instant before =
        (heldUpSince == null ? Instant.now() : Instant.ofEpochMilli(heldUpSince))
            .minus(settings.orphanAge());
    List<String> old =
        SegmentFile.stored(fleet.storage(), datasource).stream()
            .filter(file -> file.written().isBefore(before))
            .map(DeepStorage.Entry::path)
            .toList();
    for (List<String> some :
        Lists.partition(
            fleet
                .catalogs()
                .cached(datasource, catalog -> new Tidying(catalog, 0).unreferenced(old)),
            PATHS_PER_SWEEP)) {
      new FleetClient(fleet).propose(PipelineId.stream(datasource), new CatalogUpdate.Sweep(some));
    }
  }

  private void propose(String datasource, CatalogUpdate edit) {
    Long commit = fleet.catalogs().cached(datasource, Catalog::number);
    List<Object> key = List.of(datasource, edit);
    if (!commit.equals(proposed.getIfPresent(key))) {
      new FleetClient(fleet).propose(PipelineId.stream(datasource), edit);
      proposed.put(key, commit);
    }
  }
}
