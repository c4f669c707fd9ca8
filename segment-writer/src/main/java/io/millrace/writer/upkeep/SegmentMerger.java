package io.millrace.writer.upkeep;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Lineage;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.columns.Partitioning;
import io.millrace.columns.Rows;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.partition.Divider;
import io.millrace.partition.MemoryBudget;
import io.millrace.rewrite.Rewriter;
import io.millrace.storage.DeepStorage;
import io.millrace.writer.uploads.Uploads;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rewrites published segments as new uploads. If it fails, it leaves none of them. */
record SegmentMerger(
    DeepStorage storage, Catalogs catalogs, FleetSettings settings, MeterRegistry metrics) {
  /** Ingestion comes first, and building segments may need this much of the same disk. */
  private static final long BUILDING_BYTES = 1L << 30;

  /**
   * What the new segments are like.
   *
   * @param parquet null goes on as the datasource has
   */
  record Output(
      int maxRows,
      @Nullable Partitioning partitioning,
      @Nullable Lineage lineage,
      @Nullable Boolean parquet) {}

  List<CatalogUpdate.Swap> merge(
      String datasource, List<Rewriter.Order> orders, Output output, Runnable checkCancelled)
      throws IOException {
    SegmentFile.Copy copied =
        SegmentFile.Copy.of(
            output.parquet, () -> catalogs.cached(datasource, Catalog::writesParquet));
    ListMultimap<Interval, SegmentFile> files = ArrayListMultimap.create();
    try {
      new Rewriter(
              new SegmentSupply(storage),
              settings.stateDir(),
              (settings.minFreeDiskMib() << 20) + BUILDING_BYTES,
              MaintenanceSpec::storedMetric)
          .rewrite(
              orders,
              (order, scratch, blocks) -> {
                Uploads uploads =
                    new Uploads(
                        storage, metrics, datasource, order.region(), copied, checkCancelled);
                upload(
                        uploads,
                        target ->
                            new Divider(scratch, MemoryBudget.ofHeap(), output.maxRows, target)
                                .divide(blocks, output.partitioning))
                    .forEach(file -> files.put(order.region(), file.with(output.lineage, null)));
                metrics
                    .counter("millrace.compaction.rows")
                    .increment((double) blocks.stream().mapToLong(Rows::count).sum());
              });
    } catch (IOException | RuntimeException e) {
      Uploads.delete(storage, List.copyOf(files.values()));
      throw e;
    }
    return orders.stream()
        .map(
            order ->
                new CatalogUpdate.Swap(
                    order.region(), order.inputs(), List.copyOf(files.get(order.region()))))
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
}
