package io.millrace.segment;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.google.common.base.CaseFormat;
import io.millrace.columns.Metric;
import io.millrace.columns.Schema;
import java.util.List;

/** A segment's {@code metadata.drd}, which Druid's compaction and metadata queries read. */
record SegmentMetadata(
    List<Aggregator> aggregators,
    TimestampSpec timestampSpec,
    @JsonRawValue String queryGranularity,
    boolean rollup,
    List<OrderBy> ordering) {

  record Aggregator(String type, String name, String fieldName) {}

  record TimestampSpec(String column, String format) {}

  record OrderBy(String columnName, String order) {}

  static SegmentMetadata of(Schema schema, List<String> sortedBy) {
    return new SegmentMetadata(
        schema.metrics().stream().map(SegmentMetadata::combining).toList(),
        new TimestampSpec(schema.timing().field(), schema.timing().format()),
        schema.timing().queryGranularity(),
        schema.rollup(),
        sortedBy.stream().map(column -> new OrderBy(column, "ascending")).toList());
  }

  /** The aggregator that would merge a stored metric again, such as longSum for a count. */
  private static Aggregator combining(Metric metric) {
    String type =
        CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, metric.type() + "_" + metric.fold());
    return new Aggregator(type, metric.name(), metric.name());
  }
}
