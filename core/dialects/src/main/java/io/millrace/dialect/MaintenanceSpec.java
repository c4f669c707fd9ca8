package io.millrace.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Interval;
import io.millrace.columns.Metric;
import io.millrace.columns.Partitioning;
import io.millrace.dialect.druid.MetricSpecs;
import io.millrace.dialect.druid.PartitionSpecs;
import io.millrace.dialect.druid.PipelineSpecs;
import io.millrace.dialect.druid.TimeSpecs;
import io.millrace.dialect.druid.TuningSpecs;
import io.millrace.druid.time.Granularity;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.Columns;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SpecContext;
import io.millrace.spec.SpecException;
import io.millrace.spec.SpecNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A task that works on stored segments, and reads no input. */
public sealed interface MaintenanceSpec {
  String datasource();

  /**
   * Druid's {@code compact}.
   *
   * @param ids with none, every segment in the interval
   * @param granularity null keeps each segment's interval, as it keeps the next two
   */
  record Compact(
      String datasource,
      Interval interval,
      List<String> ids,
      @Nullable Granularity granularity,
      @Nullable Granularity queryGranularity,
      @Nullable Boolean rollup,
      int maxRows,
      @Nullable Partitioning partitioning,
      @Nullable Boolean parquet)
      implements MaintenanceSpec {}

  /** Druid's {@code kill}. */
  record Kill(String datasource, Interval interval) implements MaintenanceSpec {}

  /** Compiles a spec, unless it is of another type. Throws {@link SpecException}. */
  static Optional<MaintenanceSpec> read(String text, Consumer<String> warnings) {
    JsonNode json = CompiledSpec.parse(text);
    String type = json.path("type").asText();
    if (!type.equals("compact") && !type.equals("kill")) {
      return Optional.empty();
    }
    SpecContext context = new SpecContext(Path.of(""), Plugins.BUILT_IN, false);
    SpecNode root = new SpecNode(json, "$", context);
    root.accept("type", "id", "context", "resource", "groupId");
    MaintenanceSpec spec = type.equals("kill") ? kill(root) : compact(root);
    root.checkUnknownKeys();
    context.warnings.forEach(warnings);
    return Optional.of(spec);
  }

  /** A metric from the aggregator that a segment's metadata names for it. */
  static Metric storedMetric(JsonNode aggregator) {
    return MetricSpecs.read(
            new SpecNode(
                aggregator,
                "a segment's aggregator",
                new SpecContext(Path.of(""), Plugins.BUILT_IN, true)),
            SpecNode::text)
        .metric();
  }

  private static Kill kill(SpecNode root) {
    root.accept("batchSize");
    Stream.of("markAsUnused", "versions", "limit", "maxUsedStatusLastUpdatedTime")
        .forEach(
            key ->
                root.refuseIfSet(
                    key,
                    "is not supported; a kill deletes every hidden file of its interval, and no other"));
    return new Kill(
        PipelineSpecs.datasource(root), root.require("interval").parse(Times::interval));
  }

  private static Compact compact(SpecNode root) {
    SpecNode granularity = root.get("granularitySpec");
    String cause =
        "is not supported; compaction keeps every column and event, so ingest them again to change that";
    Stream.of("dimensionsSpec", "dimensions", "metricsSpec", "transformSpec", "projections")
        .forEach(key -> root.refuseIfSet(key, cause));
    SpecNode times = granularity.get("queryGranularity");
    SpecNode rollup = granularity.get("rollup");
    SpecNode io = root.get("ioConfig");
    io.accept("type", "dropExisting", "allowNonAlignedInterval");
    SpecNode input = io.get("inputSpec").isPresent() ? io.get("inputSpec") : root;
    input.accept("type", "sha256OfSortedSegmentIds");
    List<String> ids = input.get("segments").texts();
    SpecNode buckets =
        granularity.get("segmentGranularity").isPresent()
            ? granularity.get("segmentGranularity")
            : root.get("segmentGranularity");
    SpecNode tuning = root.get("tuningConfig");
    PartitionSpecs partitions = new PartitionSpecs(tuning);
    Compact compact =
        new Compact(
            PipelineSpecs.datasource(root),
            ids.isEmpty() ? input.require("interval").parse(Times::interval) : Interval.ETERNITY,
            ids,
            buckets.isPresent() ? TimeSpecs.granularity(buckets, "day") : null,
            times.isPresent() ? TimeSpecs.granularity(times, "none") : null,
            rollup.isPresent() ? rollup.flag(true) : null,
            partitions.maxRows(),
            partitions.partitioning(
                new Columns(List.of(), new Columns.Discovery(Set.of(), false), List.of(), true),
                false),
            TuningSpecs.parquet(tuning));
    if (compact.granularity != null && compact.granularity.bucket(0).equals(Interval.ETERNITY)) {
      PipelineSpecs.requireRoomInIds(root.get("dataSource"), compact.granularity);
    }
    TuningSpecs.warnOfIdleKeys(tuning);
    return compact;
  }
}
