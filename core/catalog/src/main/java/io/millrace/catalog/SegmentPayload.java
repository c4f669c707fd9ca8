package io.millrace.catalog;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.millrace.columns.Interval;
import io.millrace.druid.time.Times;
import io.millrace.segment.Shard;
import io.millrace.storage.DeepStorage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A segment as Druid's metadata store and API describe it.
 *
 * @param millraceCommit the last commit that Millrace knew when it wrote this; null if Druid wrote
 *     it
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record SegmentPayload(
    String dataSource,
    String interval,
    String version,
    ObjectNode loadSpec,
    @Nullable String dimensions,
    @Nullable String metrics,
    @Nullable ObjectNode shardSpec,
    int binaryVersion,
    long size,
    @Nullable String identifier,
    @Nullable Long millraceCommit) {
  private static final String TOMBSTONE = "tombstone";

  /** Throws {@link UncheckedIOException} if Druid cannot load from this kind of storage. */
  public static SegmentPayload of(
      String name, Segment segment, DeepStorage storage, @Nullable Long commit) {
    SegmentFile file = segment.file();
    ObjectNode tombstone = JsonNodeFactory.instance.objectNode().put("type", TOMBSTONE);
    int core = Math.max(0, segment.corePartitions());
    ObjectNode shard =
        file.shard() == null
            ? Shard.numbered(segment.partition(), core)
            : file.shard().druidSpec(segment.partition(), core);
    return new SegmentPayload(
        name,
        segment.interval().toString(),
        segment.version(),
        segment.isTombstone()
            ? tombstone
            : requireNonNullElseGet(file.loadSpec(), () -> storage.loadSpec(file.path())),
        String.join(",", file.dimensions()),
        String.join(",", file.metrics()),
        segment.isTombstone() ? tombstone : shard,
        9,
        Math.max(1, file.bytes()),
        segment.id(name),
        commit);
  }

  public boolean isTombstone() {
    return loadSpec.path("type").asText().equals(TOMBSTONE);
  }

  public int partition() {
    return shardSpec == null ? 0 : shardSpec.path("partitionNum").asInt();
  }

  /** Druid's name for them depends on the kind of shard. */
  public int corePartitions() {
    return shardSpec == null
        ? 0
        : Math.max(
            shardSpec.path("partitions").asInt(), shardSpec.path("numCorePartitions").asInt());
  }

  /** The segment as Millrace lists it on taking it over. */
  public Segment adopted(String id) {
    Interval time = Times.interval(interval);
    SegmentFile file =
        isTombstone()
            ? SegmentFile.none(time)
            : new SegmentFile(
                id,
                time,
                time,
                size,
                0,
                0,
                names(dimensions),
                names(metrics),
                null,
                null,
                loadSpec,
                null,
                null);
    return new Segment(time, version, partition(), Segment.CLOSED, file);
  }

  private static List<String> names(@Nullable String joined) {
    return Splitter.on(',').omitEmptyStrings().splitToList(Strings.nullToEmpty(joined));
  }
}
