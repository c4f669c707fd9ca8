package io.millrace.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Iterables;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.parquet.ParquetCopy;
import io.millrace.segment.SegmentZip;
import io.millrace.segment.Shard;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.LocalStorage;
import io.millrace.storage.SafeNames;
import io.millrace.storage.StorageWrite;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;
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
 * @param layout not known of an adopted file, or of one from an earlier release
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
    @Nullable String job,
    @Nullable Layout layout) {

  private static final String ZIP = "index.zip";

  /**
   * What {@link #upload} writes, whole or cut short. Druid may keep files of its own in the same
   * folder.
   */
  private static final Pattern UPLOAD =
      Pattern.compile(
          "[^/]+/[-\\dT.]+Z_[-\\dT.]+Z/[-\\p{XDigit}]{36}/(index\\.zip|\\.[-\\p{XDigit}]{36}\\.partial)");

  private static final Interner<List<String>> NAMES = Interners.newWeakInterner();

  public SegmentFile {
    // Nearly all of a datasource's files have the same.
    dimensions = NAMES.intern(dimensions);
    metrics = NAMES.intern(metrics);
  }

  /**
   * What is in the file, and beside it.
   *
   * @param types the {@link StoredType#code} of each dimension and then each metric
   */
  public record Layout(String types, Copy parquet) {}

  /**
   * Whether a file has a Parquet copy, and whether its spec said so. The names are part of the
   * format.
   */
  public enum Copy {
    NONE,
    DECLINED,
    INHERITED,
    ASKED;

    /** A spec that does not say goes on as its datasource has. */
    public static Copy of(@Nullable Boolean asked, BooleanSupplier usual) {
      if (asked == null) {
        return usual.getAsBoolean() ? INHERITED : NONE;
      }
      return asked ? ASKED : DECLINED;
    }

    boolean exists() {
      return this == INHERITED || this == ASKED;
    }
  }

  /**
   * Writes sorted rows under a new name, so that a repeated attempt overwrites nothing. Any failure
   * of the storage is an {@link IOException}.
   */
  public static SegmentFile upload(
      DeepStorage storage,
      String datasource,
      Interval interval,
      Rows rows,
      @Nullable Shard shard,
      Copy parquet)
      throws IOException {
    String path =
        String.join(
            "/",
            SafeNames.of(datasource),
            interval.toString().replace(":", "").replace('/', '_'),
            UUID.randomUUID().toString(),
            ZIP);
    long[] times = ((NumberColumn) rows.column(Schema.TIME)).values();
    Interval rowTimes = new Interval(times[0], times[times.length - 1] + 1);
    long events = rows.events();
    char[] types = new char[rows.schema().columnCount()];
    int zipLevel = zipLevel(storage);
    long bytes;
    try (ParquetCopy copy = new ParquetCopy(rows.schema(), rows.count())) {
      SegmentZip.Observer observer =
          (index, type, values) -> {
            // Storage may ask for the content twice.
            if (parquet.exists() && types[index] == 0) {
              copy.add(index, type, values);
            }
            types[index] = type.code;
          };
      bytes =
          StorageWrite.of(
              storage, path, out -> SegmentZip.write(rows, interval, out, zipLevel, observer));
      if (parquet.exists()) {
        StorageWrite.of(storage, parquetPath(path), copy::writeTo);
      }
    }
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
        null,
        new Layout(new String(types).substring(Schema.FIRST_DIMENSION), parquet));
  }

  private static int zipLevel(DeepStorage storage) throws IOException {
    try {
      return storage.zipLevel();
    } catch (RuntimeException e) {
      throw new IOException(e);
    }
  }

  /** The files that Millrace has uploaded for a datasource, listed or not. */
  public static List<DeepStorage.Entry> stored(DeepStorage storage, String datasource)
      throws IOException {
    return storage.walk(SafeNames.of(datasource)).stream()
        .filter(
            entry ->
                UPLOAD.matcher(entry.path()).matches()
                    || Watermark.isFile(entry.path())
                    || RejectFile.isPath(entry.path()))
        .toList();
  }

  /** Deletes a stored path. A Parquet copy goes first, since only its segment leads to it. */
  public static void delete(DeepStorage storage, String path) throws IOException {
    if (path.endsWith(ZIP)) {
      storage.delete(parquetPath(path));
    }
    storage.delete(path);
  }

  static String parquetPath(String path) {
    return path.substring(0, path.length() - ZIP.length()) + "rows.parquet";
  }

  /** What a tombstone has in place of a file. */
  public static SegmentFile none(Interval interval) {
    return new SegmentFile(
        "", interval, interval, 0, 0, 0, List.of(), List.of(), null, null, null, null, null);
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
        writer,
        layout);
  }

  public boolean isAdopted() {
    return loadSpec != null;
  }

  public boolean hasParquet() {
    return layout != null && layout.parquet.exists();
  }

  /** None if its layout is not known. */
  public Map<String, StoredType> notedTypes() {
    Map<String, StoredType> types = new LinkedHashMap<>();
    if (layout != null) {
      for (String name : Iterables.concat(dimensions, metrics)) {
        types.put(name, StoredType.ofCode(layout.types.charAt(types.size())));
      }
    }
    return types;
  }

  public SegmentReader open(DeepStorage storage) throws IOException {
    Path local = localPath(storage);
    if (local != null && Files.isDirectory(local)) {
      return new SegmentReader(local);
    }
    try (InputStream zip = local != null ? Files.newInputStream(local) : fetch(storage)) {
      return new SegmentReader(zip);
    }
  }

  /**
   * Unpacks only some columns. A file that is elsewhere is fetched whole, since its directory comes
   * last.
   */
  public SegmentReader open(DeepStorage storage, Collection<String> columns) throws IOException {
    Path local = localPath(storage);
    if (local != null) {
      return Files.isDirectory(local)
          ? new SegmentReader(local)
          : new SegmentReader(local, columns);
    }
    Path copy = Files.createTempFile("millrace-segment", ".zip");
    try (InputStream zip = fetch(storage);
        OutputStream out = Files.newOutputStream(copy)) {
      zip.transferTo(out);
      return new SegmentReader(copy, columns);
    } finally {
      Files.delete(copy);
    }
  }

  private InputStream fetch(DeepStorage storage) throws IOException {
    return loadSpec != null ? storage.open(loadSpec) : storage.open(path);
  }

  private @Nullable Path localPath(DeepStorage storage) {
    if (loadSpec != null) {
      return loadSpec.path("type").asText().equals("local")
          ? Path.of(loadSpec.path("path").asText())
          : null;
    }
    return storage instanceof LocalStorage ? Path.of(storage.location(path)) : null;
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
