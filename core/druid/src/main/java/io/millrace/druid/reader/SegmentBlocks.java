package io.millrace.druid.reader;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Schema;
import io.millrace.druid.time.Granularity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.druid.segment.AutoTypeColumnSchema;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnHolder;
import org.apache.druid.segment.column.ColumnType;
import org.apache.druid.segment.nested.NestedCommonFormatColumn;

/** Reads a segment back into blocks, which can be rolled up and written again. */
public final class SegmentBlocks {
  private static final int BLOCK_BYTES = 4 << 20;
  private static final int BLOCK_CELLS = 2 << 20;

  private final SegmentReader segment;
  private final Schema schema;
  private final int blockRows;

  /**
   * A segment does not say how many events each row stands for, so its first row takes them all.
   */
  private long unclaimedEvents;

  /**
   * Throws {@link IllegalArgumentException} if a column could not be merged without changing its
   * meaning.
   */
  public SegmentBlocks(
      SegmentReader segment, Function<JsonNode, Metric> metrics, long bytes, long events)
      throws IOException {
    this.segment = segment;
    unclaimedEvents = events;
    JsonNode metadata = segment.metadata();
    QueryableIndex index = segment.index();
    List<Dimension> dimensions = new ArrayList<>();
    for (String name : index.getAvailableDimensions()) {
      if (!name.equals(Schema.TIME_NAME)) {
        dimensions.add(dimension(name, requireNonNull(index.getColumnHolder(name))));
      }
    }
    JsonNode time = metadata.path("timestampSpec");
    schema =
        new Schema(
            dimensions,
            metadata.path("aggregators").valueStream().map(metrics).toList(),
            metadata.path("rollup").asBoolean(),
            new Schema.Timing(
                time.path("column").asText(Schema.TIME_NAME),
                time.path("format").asText("millis"),
                metadata.hasNonNull("queryGranularity")
                    ? metadata.get("queryGranularity").toString()
                    : Granularity.named("none").json()));
    Set<String> unexplained = new TreeSet<>(index.getColumnNames());
    IntStream.range(0, schema.columnCount())
        .filter(column -> column != Schema.EVENTS)
        .mapToObj(schema::name)
        .forEach(unexplained::remove);
    if (!unexplained.isEmpty()) {
      throw new IllegalArgumentException(
          "a segment does not say how its columns " + unexplained + " are aggregated");
    }
    long rowBytes = 1 + bytes / Math.max(1, index.getNumRows());
    blockRows =
        (int) Math.max(1, Math.min(BLOCK_BYTES / rowBytes, BLOCK_CELLS / schema.columnCount()));
  }

  /** Passes on the rows that lie in an interval. */
  public void read(Interval interval, Consumer<Block> sink) {
    int batchRows = Math.min(blockRows, Batches.ROWS);
    try (Batches batches = new Batches(segment, interval, batchRows)) {
      if (batches.isEmpty()) {
        return;
      }
      List<ColumnCopier> copiers =
          IntStream.range(0, schema.columnCount())
              .filter(column -> column != Schema.EVENTS)
              .mapToObj(column -> ColumnCopier.addTo(batches, schema, column, blockRows))
              .toList();
      int rows = 0;
      for (int more = batches.copyNext(); more > 0; more = batches.copyNext()) {
        rows += more;
        if (rows + batchRows > blockRows) {
          sink.accept(block(copiers, rows));
          rows = 0;
        }
      }
      if (rows > 0) {
        sink.accept(block(copiers, rows));
      }
    }
  }

  private Block block(List<ColumnCopier> copiers, int rows) {
    List<Column> columns = new ArrayList<>();
    copiers.forEach(copier -> columns.add(copier.take()));
    long[] events = new long[rows];
    events[0] = unclaimedEvents;
    unclaimedEvents = 0;
    columns.add(Schema.EVENTS, new NumberColumn(events, new BitSet()));
    return new Block(schema, rows, columns);
  }

  private static Dimension dimension(String name, ColumnHolder column) {
    ColumnCapabilities can = column.getCapabilities();
    if (column.getColumnFormat() instanceof NestedCommonFormatColumn.Format format) {
      ColumnType castTo =
          format.getColumnSchema(name) instanceof AutoTypeColumnSchema auto
              ? auto.getCastToType()
              : null;
      return new Dimension(
          name,
          io.millrace.columns.ValueType.NESTED,
          true,
          castTo == null ? null : castTo.asTypeString());
    }
    if (can.isArray() || can.toColumnType().equals(ColumnType.NESTED_DATA)) {
      return new Dimension(name, io.millrace.columns.ValueType.NESTED, true);
    }
    if (!can.isPrimitive()) {
      throw new IllegalArgumentException(
          "the dimension " + name + " is of type " + can.asTypeString());
    }
    String type = can.hasSpatialIndexes() ? "SPATIAL" : can.getType().name();
    return new Dimension(name, io.millrace.columns.ValueType.valueOf(type), can.hasBitmapIndexes());
  }
}
