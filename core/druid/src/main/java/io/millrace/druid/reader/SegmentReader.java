package io.millrace.druid.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.columns.Aggregator;
import io.millrace.columns.Aggregators;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import io.millrace.columns.ValueType;
import io.millrace.druid.expression.DruidLibrary;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.io.smoosh.SmooshedFileMapper;
import org.apache.druid.segment.CursorBuildSpec;
import org.apache.druid.segment.CursorHolder;
import org.apache.druid.segment.IndexIO;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.QueryableIndexCursorFactory;
import org.apache.druid.segment.SegmentLazyLoadFailCallback;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.utils.CompressionUtils;
import org.jspecify.annotations.Nullable;

/** An {@code index.zip}, opened the way a Druid Historical opens it. */
public final class SegmentReader implements Closeable {
  private final Path folder;
  private final boolean temporary;
  private final QueryableIndex index;

  private interface Unpacker {
    void into(Path folder) throws IOException;
  }

  public SegmentReader(InputStream zip) throws IOException {
    this(folder -> CompressionUtils.unzip(zip, folder.toFile()), false);
  }

  /** Only these columns can be read, and the time. */
  public SegmentReader(Path zip, Collection<String> columns) throws IOException {
    this(folder -> PartialUnzip.unzip(zip, columns, folder), true);
  }

  private SegmentReader(Unpacker unpacker, boolean lazily) throws IOException {
    folder = Files.createTempDirectory("millrace-segment");
    temporary = true;
    try {
      unpacker.into(folder);
      index = load(folder, lazily);
    } catch (IOException | RuntimeException e) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
      throw e;
    }
  }

  /** A segment that is not zipped, as Druid keeps them in local storage. */
  public SegmentReader(Path folder) throws IOException {
    this.folder = folder;
    temporary = false;
    index = load(folder, false);
  }

  /** The dimensions and then the metrics, without the time. */
  public List<String> columns() {
    Set<String> columns = new LinkedHashSet<>();
    index.getAvailableDimensions().forEach(columns::add);
    columns.addAll(index.getColumnNames());
    columns.remove(Schema.TIME_NAME);
    return List.copyOf(columns);
  }

  public StoredType type(String column) {
    ColumnCapabilities can = index.getColumnCapabilities(column);
    if (can == null) {
      return StoredType.NONE;
    }
    if (can.isPrimitive()) {
      return can.hasMultipleValues().isTrue()
          ? StoredType.TEXTS
          : StoredType.of(ValueType.valueOf(can.getType().name()));
    }
    String name = requireNonNullElse(can.getComplexTypeName(), "json");
    return name.equals("json")
        ? StoredType.JSON
        : Aggregators.ofColumn(name)
            .map(aggregator -> aggregator.columnTypes().get(name))
            .orElse(StoredType.SKETCH);
  }

  /** What reads a complex column. Throws for an unknown one, which Druid would show as nulls. */
  @Nullable Aggregator aggregator(String column) {
    ColumnCapabilities can = index.getColumnCapabilities(column);
    String name = can == null ? null : can.getComplexTypeName();
    return name == null || name.equals("json")
        ? null
        : Aggregators.ofColumn(name)
            .orElseThrow(() -> Aggregators.unknown("the column \"" + column + "\"", name));
  }

  /** Prints the rows that lie in an interval, in stored order. */
  public void scan(Interval interval, RowPrinter printer) {
    try (Batches batches = new Batches(this, interval, Batches.ROWS)) {
      ShownRows.print(batches, columns(), printer);
    }
  }

  /** How many rows lie in an interval. */
  public long count(Interval interval) {
    long count = 0;
    try (Batches batches = new Batches(this, interval, Batches.ROWS)) {
      for (int rows = batches.next(); rows > 0; rows = batches.next()) {
        count += rows;
      }
    }
    return count;
  }

  QueryableIndex index() {
    return index;
  }

  /**
   * The JSON itself, since Druid's reader discards metadata that names an extension's aggregator.
   */
  JsonNode metadata() throws IOException {
    try (SmooshedFileMapper parts = SmooshedFileMapper.load(folder.toFile())) {
      ByteBuffer json = parts.mapFile("metadata.drd");
      return DruidLibrary.mapper().readTree(json == null ? "{}" : UTF_8.decode(json).toString());
    }
  }

  static CursorBuildSpec.CursorBuildSpecBuilder within(Interval interval) {
    return CursorBuildSpec.builder().setInterval(Intervals.utc(interval.start(), interval.end()));
  }

  CursorHolder cursor(CursorBuildSpec.CursorBuildSpecBuilder rows) {
    return new QueryableIndexCursorFactory(index).makeCursorHolder(rows.build());
  }

  private static QueryableIndex load(Path folder, boolean lazily) throws IOException {
    return new IndexIO(ComplexPart.MAPPER.get(), ColumnConfig.DEFAULT)
        .loadIndex(folder.toFile(), lazily, SegmentLazyLoadFailCallback.NOOP);
  }

  @Override
  public void close() throws IOException {
    index.close();
    if (temporary) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
