package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Compaction;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.columns.Interval;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.stage.Problems;
import io.millrace.partition.ScratchFile;
import io.millrace.rewrite.Regrouping;
import io.millrace.rewrite.Rewriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Merges segments: a stream's in the background, and any on request. */
final class Compactor {
  private static final Duration REST = Duration.ofMinutes(5);

  /** A merge finds that the disk is too small only after much work. */
  private static final Duration LONG_REST = Duration.ofHours(6);

  /** After this long a datasource begins no more merges, until the others have had their turn. */
  private static final Duration TURN = Duration.ofSeconds(20);

  private final SegmentMerger merger;
  private final Catalogs catalogs;
  private final FleetClient client;
  private final Ownership ownership;
  private final @Nullable DruidPublisher druid;
  private final Clock clock;
  private final Cache<String, Attempt> attempts =
      CacheBuilder.newBuilder().expireAfterWrite(LONG_REST).build();

  /** A merge that is on its way to the catalog, or has failed, and is not repeated for a while. */
  private record Attempt(Instant restUntil, @Nullable String failure) {}

  Compactor(
      SegmentMerger merger,
      Catalogs catalogs,
      FleetClient client,
      Ownership ownership,
      @Nullable DruidPublisher druid,
      Clock clock) {
    this.merger = merger;
    this.catalogs = catalogs;
    this.client = client;
    this.ownership = ownership;
    this.druid = druid;
    this.clock = clock;
  }

  /** Makes the merges that are due. One that fails holds up no other. */
  void background(String datasource, Duration settleAfter) throws IOException {
    Instant began = clock.instant();
    String failure = null;
    for (Compaction due :
        catalogs.cached(
            datasource,
            catalog ->
                Compaction.due(catalog, Interval.ETERNITY, began.toEpochMilli(), settleAfter))) {
      String key = due.region() + due.inputs().get(0).path();
      Attempt attempt = attempts.getIfPresent(key);
      if (attempt == null || clock.instant().isAfter(attempt.restUntil)) {
        if (clock.instant().isAfter(began.plus(TURN))
            || !ownership.owns(datasource)
            || isBeingReplaced(datasource)) {
          break;
        }
        if (druid != null) {
          druid.requireDruidIdle(datasource);
        }
        attempt = merge(PipelineId.stream(datasource), due);
        attempts.put(key, attempt);
      }
      failure = attempt.failure != null ? attempt.failure : failure;
    }
    if (failure != null) {
      throw new IOException(failure);
    }
  }

  /** The update of a compaction task, which waits while a job is replacing data. */
  Optional<CatalogUpdate> plan(MaintenanceTask task) throws IOException {
    MaintenanceSpec.Compact spec =
        (MaintenanceSpec.Compact)
            MaintenanceSpec.read(requireNonNull(task.spec()), warning -> {}).orElseThrow();
    if (isBeingReplaced(spec.datasource())) {
      return Optional.empty();
    }
    List<Rewriter.Order> orders;
    try {
      orders = catalogs.latest(spec.datasource(), catalog -> CompactionOrders.of(catalog, spec));
    } catch (UncheckedIOException e) {
      throw new OutageException(requireNonNull(e.getCause()));
    }
    if (orders.isEmpty()) {
      throw new RefusedUpdateException(
          spec.datasource()
              + " has no segments "
              + (spec.ids().isEmpty() ? "in " + spec.interval() : "with those ids"));
    }
    SegmentMerger.Output output =
        new SegmentMerger.Output(spec.maxRows(), spec.partitioning(), null, spec.parquet());
    return Optional.of(new CatalogUpdate.Rewrite(rewrite(task.id(), orders, output), false));
  }

  private Attempt merge(PipelineId stream, Compaction due) {
    try {
      List<CatalogUpdate.Swap> swaps =
          rewrite(
              stream,
              List.of(new Rewriter.Order(due.region(), due.inputs(), Regrouping.NONE)),
              new SegmentMerger.Output(due.maxRows(), null, due.lineage(), null));
      client.propose(stream, new CatalogUpdate.Rewrite(swaps, true));
      return new Attempt(clock.instant().plus(REST), null);
    } catch (CancellationException e) {
      return new Attempt(clock.instant(), null);
    } catch (IOException | RuntimeException e) {
      Duration rest =
          Throwables.getRootCause(e) instanceof ScratchFile.FullException ? LONG_REST : REST;
      return new Attempt(clock.instant().plus(rest), due.region() + ": " + Problems.describe(e));
    }
  }

  private List<CatalogUpdate.Swap> rewrite(
      PipelineId id, List<Rewriter.Order> orders, SegmentMerger.Output output) throws IOException {
    return merger.merge(
        id.datasource(),
        orders,
        output,
        () -> {
          if (!ownership.owns(id.datasource()) || (id.isJob() && client.state(id).hasFailed())) {
            throw new CancellationException();
          }
        });
  }

  private boolean isBeingReplaced(String datasource) {
    return client.states(job -> job.id().datasource().equals(datasource)).stream()
        .anyMatch(state -> state.isReplacing(datasource));
  }
}
