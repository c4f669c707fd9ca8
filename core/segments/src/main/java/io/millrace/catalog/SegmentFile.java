package io.millrace.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.druid.SegmentReader;
import io.millrace.segment.SegmentZip;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.SafeNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An {@code index.zip} in deep storage. It has no version or partition number until it is listed.
 *
 * @param path empty for a tombstone, and Druid's identifier for an adopted file
 * @param interval the bucket of the segment granularity that it was built for
 * @param rowTimes from its first row's time to just after its last
 * @param bytes its unzipped size
 * @param rows not known, and so 0, for an adopted file
 * @param events how many input events its rows stand for
 * @param lineage set if background compaction may merge it
 * @param loadSpec where Druid keeps an adopted file
 * @param job the batch job that wrote it
 */
public record SegmentFile(
    String path,
    Interval interval,
    Interval rowTimes,
    long bytes,
    int rows,
    long events,
    List<String> dimensions,
    List<String> metrics,
    @Nullable Shard shard,
    @Nullable Lineage lineage,
    @Nullable ObjectNode loadSpec,
    @Nullable String job) {

  /**
   * What {@link #upload} writes, whole or cut short. Druid may keep files of its own in the same
   * folder.
   */
  private static final Pattern UPLOAD =
      Pattern.compile(
          "[^/]+/[-\\dT.]+Z_[-\\dT.]+Z/[-\\p{XDigit}]{36}/(index\\.zip|\\.[-\\p{XDigit}]{36}\\.partial)");

  /** Writes sorted rows under a new name, so that a repeated attempt overwrites nothing. */
  public static SegmentFile upload(
      DeepStorage storage, String datasource, Interval interval, Rows rows, @Nullable Shard shard)
      throws IOException {
    String path =
        String.join(
            "/",
            SafeNames.of(datasource),
            interval.toString().replace(":", "").replace('/', '_'),
            UUID.randomUUID().toString(),
            "index.zip");
    long[] times = ((NumberColumn) rows.column(Schema.TIME)).values();
    Interval rowTimes = new Interval(times[0], times[times.length - 1] + 1);
    long events = rows.events();
    long bytes =
        storage.write(path, out -> SegmentZip.write(rows, interval, out, storage.zipLevel()));
    return new SegmentFile(
        path,
        interval,
        rowTimes,
        bytes,
        rows.count(),
        events,
        rows.schema().dimensions().stream().map(Dimension::name).toList(),
        rows.schema().metrics().stream().map(Metric::name).toList(),
        shard,
        null,
        null,
        null);
  }

  /** The files that Millrace has uploaded for a datasource, listed or not. */
  public static List<DeepStorage.Entry> stored(DeepStorage storage, String datasource)
      throws IOException {
    return storage.walk(SafeNames.of(datasource)).stream()
        .filter(entry -> UPLOAD.matcher(entry.path()).matches() || Watermark.isFile(entry.path()))
        .toList();
  }

  /** What a tombstone has in place of a file. */
  public static SegmentFile none(Interval interval) {
    return new SegmentFile(
        "", interval, interval, 0, 0, 0, List.of(), List.of(), null, null, null, null);
  }

  public SegmentFile with(@Nullable Lineage descent, @Nullable String writer) {
    return new SegmentFile(
        path,
        interval,
        rowTimes,
        bytes,
        rows,
        events,
        dimensions,
        metrics,
        shard,
        descent,
        loadSpec,
        writer);
  }

  public boolean isAdopted() {
    return loadSpec != null;
  }

  public SegmentReader open(DeepStorage storage) throws IOException {
    Path local =
        loadSpec != null && loadSpec.path("type").asText().equals("local")
            ? Path.of(loadSpec.path("path").asText())
            : null;
    if (local != null && Files.isDirectory(local)) {
      return new SegmentReader(local);
    }
    try (InputStream zip =
        local != null
            ? Files.newInputStream(local)
            : loadSpec != null ? storage.open(loadSpec) : storage.open(path)) {
      return new SegmentReader(zip);
    }
  }

  /** Paths are unique, and hashing a thousand column names is slow. */
  @Override
  public int hashCode() {
    return path.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SegmentFile file && file.path.equals(path);
  }
}
