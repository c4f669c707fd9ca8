package io.millrace.realtime.druid;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Interval;
import io.millrace.segment.Shard;
import java.util.List;
import java.util.Map;

/** An entry of the inventory's log, as Druid reads it. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "action")
sealed interface Change {
  @JsonTypeName("load")
  record Load(@JsonUnwrapped DataSegment segment) implements Change {}

  @JsonTypeName("drop")
  record Drop(@JsonUnwrapped DataSegment segment) implements Change {}

  @JsonTypeName("schema")
  record Columns(SegmentSchemas segmentSchemas) implements Change {
    static Columns of(String datasource, OpenSegment.Id id, Inventory.Content content) {
      return new Columns(
          new SegmentSchemas(
              List.of(
                  new SegmentSchema(
                      datasource,
                      id.name(datasource),
                      false,
                      Ints.saturatedCast(content.rows()),
                      List.copyOf(content.columnTypes().keySet()),
                      List.of(),
                      content.columnTypes()))));
    }
  }

  record DataSegment(
      String dataSource,
      Interval interval,
      String version,
      JsonNode shardSpec,
      int binaryVersion,
      long size) {
    static DataSegment of(String table, OpenSegment.Id id) {
      return new DataSegment(
          table,
          id.interval(),
          id.version(),
          Shard.numbered(id.partition(), Math.max(0, id.corePartitions())),
          9,
          0);
    }
  }

  record SegmentSchemas(List<SegmentSchema> segmentSchemaList) {}

  record SegmentSchema(
      String dataSource,
      String segmentId,
      boolean delta,
      int numRows,
      List<String> newColumns,
      List<String> updatedColumns,
      Map<String, String> columnTypeMap) {}
}
