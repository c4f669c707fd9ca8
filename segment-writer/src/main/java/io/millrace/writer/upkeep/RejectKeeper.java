package io.millrace.writer.upkeep;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Replayable;
import io.millrace.catalog.Tidying;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.rejects.RejectReader;
import io.millrace.fleet.rejects.RejectWriter;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Deletes the rejects that have expired, and joins the small files that a stream writes. */
final class RejectKeeper {
  private static final int FILES_PER_MERGE = 32;
  private static final int MAX_FILES_PER_MERGE = 1_000;
  private static final long SMALL_BYTES = 8 << 20;
  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private final Optional<Duration> keep;
  private final Catalogs catalogs;
  private final DeepStorage storage;
  private final FleetClient client;
  private final Clock clock;

  /** The commit that each catalog was at when something was last proposed for it. */
  private final Cache<String, Long> proposed =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(5)).build();

  /** Files of one day are joined, so that a reject expires at most a day late. */
  private record Alike(BlockContext.Rejects shared, long day) {}

  RejectKeeper(
      Optional<Duration> keep,
      Catalogs catalogs,
      DeepStorage storage,
      FleetClient client,
      Clock clock) {
    this.keep = keep;
    this.catalogs = catalogs;
    this.storage = storage;
    this.client = client;
    this.clock = clock;
  }

  void run(String datasource) throws IOException {
    Long commit = catalogs.cached(datasource, Catalog::number);
    CatalogUpdate.DeleteRejects expiry =
        new CatalogUpdate.DeleteRejects(
            keep.map(time -> clock.millis() - time.toMillis()).orElse(Long.MIN_VALUE), null);
    boolean expired =
        catalogs.cached(
            datasource, catalog -> catalog.rejects().files().stream().anyMatch(expiry::covers));
    Map<Alike, List<RejectFile>> merges =
        expired ? Map.of() : catalogs.cached(datasource, this::dueMerges);
    if ((!expired && merges.isEmpty())
        || commit.equals(proposed.getIfPresent(datasource))
        || isReplaying(datasource)) {
      return;
    }
    proposed.put(datasource, commit);
    if (expired) {
      client.propose(PipelineId.stream(datasource), expiry);
    }
    for (Map.Entry<Alike, List<RejectFile>> merge : merges.entrySet()) {
      client.propose(
          PipelineId.stream(datasource),
          merge(datasource, merge.getKey().shared, merge.getValue()));
    }
  }

  private Map<Alike, List<RejectFile>> dueMerges(Catalog catalog) {
    Replayable replayable = new Replayable(catalog);
    Map<Alike, List<RejectFile>> alike =
        new Tidying(catalog, 0)
            .mergeableRejects().stream()
                .filter(file -> file.kind() != RejectFile.Kind.BLOCKS && file.bytes() < SMALL_BYTES)
                .collect(
                    Collectors.groupingBy(
                        file ->
                            new Alike(
                                new BlockContext.Rejects(file.kind(), replayable.rejecter(file)),
                                file.time() / DAY_MILLIS)));
    long today = clock.millis() / DAY_MILLIS;
    alike
        .entrySet()
        .removeIf(
            each -> each.getValue().size() < (each.getKey().day < today ? 2 : FILES_PER_MERGE));
    alike.replaceAll(
        (same, files) -> files.subList(0, Math.min(files.size(), MAX_FILES_PER_MERGE)));
    return alike;
  }

  private CatalogUpdate merge(
      String datasource, BlockContext.Rejects shared, List<RejectFile> files) throws IOException {
    RejectWriter.Content all =
        target -> {
          for (RejectFile file : files) {
            try (RejectReader reader = new RejectReader(storage, file)) {
              reader.forEach(target);
            }
          }
        };
    return new CatalogUpdate.MergeRejects(
        files,
        RejectWriter.upload(storage, datasource, shared, files.get(files.size() - 1).time(), all));
  }

  /** A replay would fail if its files changed. */
  private boolean isReplaying(String datasource) {
    return !client.runningReplays(datasource).isEmpty();
  }
}
