package io.millrace.druid.view;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.SortedRows;
import io.millrace.druid.extension.DruidExtensions;
import io.millrace.segment.SegmentZip;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.datasketches.quantiles.DoublesSketch;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.query.aggregation.datasketches.hll.HllSketchHolder;
import org.apache.druid.query.aggregation.datasketches.theta.SketchHolder;
import org.apache.druid.query.aggregation.histogram.ApproximateHistogram;
import org.apache.druid.segment.ColumnSelectorFactory;
import org.apache.druid.segment.Cursor;
import org.apache.druid.segment.CursorBuildSpec;
import org.apache.druid.segment.CursorHolder;
import org.apache.druid.segment.IndexIO;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.QueryableIndexCursorFactory;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.segment.vector.VectorColumnSelectorFactory;
import org.apache.druid.segment.vector.VectorCursor;
import org.apache.druid.segment.vector.VectorObjectSelector;
import org.apache.druid.segment.vector.VectorValueSelector;
import org.apache.druid.utils.CompressionUtils;

/** What Druid reads from some indexes, in a form that can be compared. */
record Readings(List<QueryableIndex> indexes) implements AutoCloseable {
  /** Of the file that a writer makes of the blocks. */
  static Readings ofFile(Collection<ByteBuffer> blocks) throws IOException {
    Rows rows = new Concatenation(blocks.stream().map(EncodedBlock::wrap).toList());
    ByteArrayOutputStream zip = new ByteArrayOutputStream();
    SegmentZip.write(new SortedRows(rows, Long.MAX_VALUE), RandomBlocks.HOUR, zip, 0);
    Path folder = Files.createTempDirectory("millrace-test");
    try {
      CompressionUtils.unzip(new ByteArrayInputStream(zip.toByteArray()), folder.toFile());
      return new Readings(
          List.of(
              new IndexIO(DruidExtensions.mapper(), ColumnConfig.DEFAULT)
                  .loadIndex(folder.toFile())));
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** The rows, one at a time. It also checks that each index gives them in order of time. */
  Multiset<List<String>> rows(CursorBuildSpec spec, List<String> columns) {
    Multiset<List<String>> rows = HashMultiset.create();
    for (QueryableIndex index : indexes) {
      try (CursorHolder holder = new QueryableIndexCursorFactory(index).makeCursorHolder(spec)) {
        Cursor cursor = holder.asCursor();
        ColumnSelectorFactory selectors = cursor.getColumnSelectorFactory();
        var time = selectors.makeColumnValueSelector(Schema.TIME_NAME);
        var cells = columns.stream().map(selectors::makeColumnValueSelector).toList();
        List<Long> times = new ArrayList<>();
        for (; !cursor.isDone(); cursor.advance()) {
          times.add(time.getLong());
          rows.add(cells.stream().map(cell -> shown(cell.getObject())).toList());
        }
        assertThat(times).isSorted();
      }
    }
    return rows;
  }

  /** The same, a vector at a time. */
  Multiset<List<String>> vectors(CursorBuildSpec spec, List<String> columns) {
    Multiset<List<String>> rows = HashMultiset.create();
    for (QueryableIndex index : indexes) {
      try (CursorHolder holder = new QueryableIndexCursorFactory(index).makeCursorHolder(spec)) {
        VectorCursor cursor = holder.asVectorCursor();
        var cells =
            columns.stream().map(name -> vector(cursor.getColumnSelectorFactory(), name)).toList();
        for (; !cursor.isDone(); cursor.advance()) {
          IntStream.range(0, cursor.getCurrentVectorSize())
              .forEach(
                  row -> rows.add(cells.stream().map(cell -> shown(cell.apply(row))).toList()));
        }
      }
    }
    return rows;
  }

  /** How the indexes describe a column. They should agree. */
  Set<String> descriptions(String column) {
    return indexes.stream()
        .map(index -> index.getColumnCapabilities(column))
        .map(
            can ->
                "%s lists %s, dictionary %s, bitmaps %s, points %s"
                    .formatted(
                        can.asTypeString(),
                        can.hasMultipleValues(),
                        can.isDictionaryEncoded(),
                        can.hasBitmapIndexes(),
                        can.hasSpatialIndexes()))
        .collect(Collectors.toSet());
  }

  @Override
  public void close() {
    indexes.forEach(QueryableIndex::close);
  }

  private static IntFunction<Object> vector(VectorColumnSelectorFactory selectors, String column) {
    ColumnCapabilities can = selectors.getColumnCapabilities(column);
    if (!can.isNumeric()) {
      VectorObjectSelector objects = selectors.makeObjectSelector(column);
      return row -> objects.getObjectVector()[row];
    }
    VectorValueSelector numbers = selectors.makeValueSelector(column);
    return row ->
        numbers.getNullVector() != null && numbers.getNullVector()[row]
            ? null
            : numbers.getLongVector()[row] + " " + numbers.getDoubleVector()[row];
  }

  /** The bytes of a sketch depend on the order of its values, so it is shown by a summary. */
  private static String shown(Object value) {
    if (value instanceof HllSketchHolder sketch) {
      return "hll " + Math.round(sketch.getEstimate());
    }
    if (value instanceof SketchHolder sketch) {
      return "theta " + sketch.getEstimate();
    }
    if (value instanceof DoublesSketch sketch) {
      return "quantiles " + sketch.getN();
    }
    if (value instanceof ApproximateHistogram histogram) {
      return "histogram " + histogram.count();
    }
    if (value instanceof HyperLogLogCollector collector) {
      return "unique " + collector.estimateCardinalityRound();
    }
    return DruidExtensions.mapper().valueToTree(value).toString();
  }
}
