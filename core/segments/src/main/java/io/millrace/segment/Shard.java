package io.millrace.segment;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of its interval a segment holds, so that Druid can skip it. The names are part of the
 * format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Shard {
  /** Its position among the shards of its interval. */
  int ordinal();

  /** Druid's {@code shardSpec}. */
  ObjectNode druidSpec(int partition, int corePartitions);

  /**
   * The rows whose hash falls in one of the buckets. It is {@code prunable} if that hash is Druid's
   * own.
   */
  record Hashed(int ordinal, int buckets, List<String> dimensions, boolean prunable)
      implements Shard {
    @Override
    public ObjectNode druidSpec(int partition, int corePartitions) {
      ObjectNode json =
          typed("hashed", partition)
              .put("partitions", corePartitions)
              .put("bucketId", ordinal)
              .put("numBuckets", buckets);
      dimensions.forEach(json.putArray("partitionDimensions")::add);
      return prunable ? json.put("partitionFunction", "murmur3_32_abs") : json;
    }
  }

  /** The rows from {@code start} up to, but not including, {@code end}. Null is no bound. */
  record Ranged(
      int ordinal,
      List<String> dimensions,
      @Nullable List<@Nullable String> start,
      @Nullable List<@Nullable String> end,
      boolean single)
      implements Shard {
    @Override
    public ObjectNode druidSpec(int partition, int corePartitions) {
      ObjectNode json =
          typed(single ? "single" : "range", partition).put("numCorePartitions", corePartitions);
      if (single) {
        return json.put("dimension", dimensions.get(0))
            .put("start", start == null ? null : start.get(0))
            .put("end", end == null ? null : end.get(0));
      }
      dimensions.forEach(json.putArray("dimensions")::add);
      if (start != null) {
        start.forEach(json.putArray("start")::add);
      }
      if (end != null) {
        end.forEach(json.putArray("end")::add);
      }
      return json;
    }
  }

  /** The {@code shardSpec} of a segment that may hold any row. */
  static ObjectNode numbered(int partition, int corePartitions) {
    return typed("numbered", partition).put("partitions", corePartitions);
  }

  private static ObjectNode typed(String type, int partition) {
    return JsonNodeFactory.instance.objectNode().put("type", type).put("partitionNum", partition);
  }
}
