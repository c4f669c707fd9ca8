package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Compaction;
import io.millrace.catalog.Lineage;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.catalog.Timeline;
import io.millrace.columns.Interval;
import io.millrace.columns.Partitioning;
import io.millrace.columns.Rows;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.partition.Divider;
import io.millrace.partition.MemoryBudget;
import io.millrace.partition.ScratchFile;
import io.millrace.rewrite.Regrouping;
import io.millrace.rewrite.Rewriter;
import io.millrace.writer.Uploads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Merges segments: a stream's in the background, and any on request. */
final class Compactor {
  /**
   * Ingestion comes first, and building a round of segments may need this much of the same disk.
   */
  private static final long BUILDING_BYTES = 1L << 30;

  private static final Duration REST = Duration.ofMinutes(5);

  /** A merge finds that the disk is too small only after much work. */
  private static final Duration LONG_REST = Duration.ofHours(6);

  private final Fleet fleet;
  private final Ownership ownership;
  private final @Nullable DruidPublisher mirroring;
  private final Cache<String, Attempt> attempts =
      CacheBuilder.newBuilder().expireAfterWrite(LONG_REST).build();

  /** A merge that is on its way to the catalog, or has failed, and is not repeated for a while. */
  private record Attempt(Instant restUntil, @Nullable String failure) {
    static Attempt resting(Duration rest, @Nullable String failure) {
      return new Attempt(Instant.now().plus(rest), failure);
    }
  }

  Compactor(Fleet fleet, Ownership ownership, @Nullable DruidPublisher mirroring) {
    this.mirroring = mirroring;
    this.fleet = fleet;
    this.ownership = ownership;
  }

  /** Makes the merges that are due. One that fails holds up no other. */
  void background(String datasource) throws IOException {
    long now = System.currentTimeMillis();
    String failure = null;
    for (Compaction due :
        fleet
            .catalogs()
            .cached(
                datasource,
                catalog ->
                    Compaction.due(
                        catalog.timeline(),
                        Interval.ETERNITY,
                        now,
                        fleet.settings().upkeep().settleAfter()))) {
      if (isBeingReplaced(datasource) || !ownership.owns(datasource)) {
        return;
      }
      String key = due.region() + due.inputs().get(0).path();
      Attempt attempt = attempts.getIfPresent(key);
      if (attempt == null || Instant.now().isAfter(attempt.restUntil)) {
        if (mirroring != null) {
          mirroring.requireDruidIdle(datasource);
        }
        attempt = merge(datasource, due);
        attempts.put(key, attempt);
      }
      failure = attempt.failure != null ? attempt.failure : failure;
    }
    if (failure != null) {
      throw new IOException(failure);
    }
  }

  /** The edit of a compaction task, which waits while a job is replacing data. */
  Optional<CatalogUpdate> plan(MaintenanceTask chore) throws IOException {
    MaintenanceSpec.Compact spec =
        (MaintenanceSpec.Compact)
            MaintenanceSpec.read(requireNonNull(chore.spec()), warning -> {}).orElseThrow();
    if (isBeingReplaced(spec.datasource())) {
      return Optional.empty();
    }
    List<Rewriter.Order> orders;
    try {
      orders = fleet.catalogs().latest(spec.datasource(), catalog -> orders(catalog, spec));
    } catch (UncheckedIOException e) {
      throw new OutageException(requireNonNull(e.getCause()));
    }
    if (orders.isEmpty()) {
      throw new RefusedUpdateException(
          spec.datasource()
              + " has no segments "
              + (spec.ids().isEmpty() ? "in " + spec.interval() : "with those ids"));
    }
    return Optional.of(
        new CatalogUpdate.Rewrite(
            rewrite(chore.id(), orders, spec.maxRows(), spec.partitioning(), null, spec.parquet()),
            false));
  }

  /**
   * Each new interval takes all the rows that lie in it, so a coarser one loses none of its
   * neighbours'.
   */
  private static List<Rewriter.Order> orders(Catalog catalog, MaintenanceSpec.Compact spec) {
    Timeline timeline = catalog.timeline();
    Set<Interval> regions = new LinkedHashSet<>();
    for (Timeline.Span span : timeline.spans(Interval.ETERNITY)) {
      if (!span.interval().overlaps(spec.interval())
          || !(spec.ids().isEmpty()
              || span.segments().stream()
                  .anyMatch(segment -> spec.ids().contains(segment.id(spec.datasource()))))) {
        continue;
      }
      if (spec.granularity() == null) {
        regions.add(span.interval());
        continue;
      }
      for (Served served : timeline.served(span.interval())) {
        for (Interval rows : served.intervals()) {
          for (long time = rows.start();
              time < rows.end();
              time = spec.granularity().bucket(time).end()) {
            regions.add(spec.granularity().bucket(time));
            if (regions.size() > Segment.MAX_PER_JOB) {
              throw new RefusedUpdateException(
                  "that makes over %,d intervals; use a coarser segmentGranularity"
                      .formatted(Segment.MAX_PER_JOB));
            }
          }
        }
      }
    }
    return regions.stream()
        .sorted(Comparator.comparingLong(Interval::start))
        .map(
            region ->
                new Rewriter.Order(
                    region,
                    timeline.served(region),
                    new Regrouping(spec.queryGranularity(), spec.rollup())))
        .filter(order -> !order.inputs().isEmpty())
        .toList();
  }

  private Attempt merge(String datasource, Compaction due) {
    PipelineId stream = PipelineId.stream(datasource);
    try {
      List<CatalogUpdate.Swap> swaps =
          rewrite(
              stream,
              List.of(new Rewriter.Order(due.region(), due.inputs(), Regrouping.NONE)),
              due.maxRows(),
              null,
              due.lineage(),
              null);
      new FleetClient(fleet).propose(stream, new CatalogUpdate.Rewrite(swaps, true));
      return Attempt.resting(REST, null);
    } catch (CancellationException e) {
      return Attempt.resting(Duration.ZERO, null);
    } catch (IOException | RuntimeException e) {
      return Attempt.resting(
          Throwables.getRootCause(e) instanceof ScratchFile.FullException ? LONG_REST : REST,
          due.region() + ": " + Problems.describe(e));
    }
  }

  private List<CatalogUpdate.Swap> rewrite(
      PipelineId id,
      List<Rewriter.Order> orders,
      int maxRows,
      @Nullable Partitioning partitioning,
      @Nullable Lineage lineage,
      @Nullable Boolean parquet)
      throws IOException {
    Runnable checkCancelled =
        () -> {
          if (!ownership.owns(id.datasource())
              || (id.isJob() && new FleetClient(fleet).account(id).hasFailed())) {
            throw new CancellationException();
          }
        };
    SegmentFile.Copy copied =
        SegmentFile.Copy.of(
            parquet, () -> fleet.catalogs().cached(id.datasource(), Catalog::writesParquet));
    ListMultimap<Interval, SegmentFile> outputs = ArrayListMultimap.create();
    try {
      new Rewriter(
              new SegmentSupply(fleet.storage()),
              fleet.settings().stateDir(),
              (fleet.settings().minFreeDiskMib() << 20) + BUILDING_BYTES,
              MaintenanceSpec::storedMetric)
          .rewrite(
              orders,
              (order, scratch, blocks) -> {
                upload(
                        new Uploads(
                            fleet.storage(),
                            fleet.metrics(),
                            id.datasource(),
                            order.region(),
                            copied,
                            checkCancelled),
                        target ->
                            new Divider(scratch, MemoryBudget.ofHeap(), maxRows, target)
                                .divide(blocks, partitioning))
                    .forEach(file -> outputs.put(order.region(), file.with(lineage, null)));
                fleet
                    .metrics()
                    .counter("millrace.compaction.rows")
                    .increment((double) blocks.stream().mapToLong(Rows::count).sum());
              });
    } catch (IOException | RuntimeException e) {
      Uploads.delete(fleet.storage(), List.copyOf(outputs.values()));
      throw e;
    }
    return orders.stream()
        .map(
            order ->
                new CatalogUpdate.Swap(
                    order.region(), order.inputs(), List.copyOf(outputs.get(order.region()))))
        .toList();
  }

  /** The failures of scratch space are unchecked, so a checked one is that of storage. */
  private static List<SegmentFile> upload(Uploads uploads, Uploads.Work work)
      throws OutageException {
    try {
      return uploads.of(work);
    } catch (IOException e) {
      throw new OutageException(e);
    }
  }

  private boolean isBeingReplaced(String datasource) {
    return fleet.accounts().refresh().values().stream()
        .anyMatch(account -> account.isReplacing(datasource));
  }
}
