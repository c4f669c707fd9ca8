package io.millrace.segment;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.SortedRows;
import io.millrace.columns.Tables;
import io.millrace.druid.reader.SegmentReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.druid.collections.bitmap.ImmutableBitmap;
import org.apache.druid.jackson.DefaultObjectMapper;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.java.util.common.granularity.Granularities;
import org.apache.druid.math.expr.ExprMacroTable;
import org.apache.druid.query.OrderBy;
import org.apache.druid.query.aggregation.DoubleMaxAggregatorFactory;
import org.apache.druid.query.aggregation.FloatSumAggregatorFactory;
import org.apache.druid.query.aggregation.LongMinAggregatorFactory;
import org.apache.druid.query.aggregation.LongSumAggregatorFactory;
import org.apache.druid.segment.IndexIO;
import org.apache.druid.segment.Metadata;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.column.ColumnConfig;
import org.apache.druid.segment.index.semantic.DictionaryEncodedStringValueIndex;
import org.apache.druid.utils.CompressionUtils;
import org.junit.jupiter.api.Test;

/** Every segment is judged by Druid's own reader. */
class SegmentZipTest {
  private static final Interval DAY = new Interval(0, 86_400_000);

  @Provide
  Arbitrary<List<List<Object>>> tables() {
    return Tables.tables();
  }

  @Property(seed = "1", tries = 60)
  void druidReadsBackEveryValue(@ForAll("tables") List<List<Object>> table) throws IOException {
    Rows rows = sorted(table);
    Rows tail = rows.slice(rows.count() / 2, rows.count());

    assertThat(scan(zip(tail))).isEqualTo(withoutEventCounts(tail));
  }

  @Property(seed = "2", tries = 30)
  void eachBitmapHoldsTheRowsOfItsValue(
      @ForAll("tables") List<List<Object>> table, @ForAll boolean sparse) throws IOException {
    for (int row = 0; sparse && row < table.size(); row++) {
      table.get(row).set(6, row % 20 == 1 ? "tag " + row % 3 : null);
    }
    Rows rows = sorted(table);
    Map<String, Set<Integer>> expected =
        new TreeMap<>(Comparator.nullsFirst(Comparator.naturalOrder()));
    List<List<Object>> values = Tables.values(rows);
    for (int row = 0; row < values.size(); row++) {
      Object tags = values.get(row).get(6);
      for (Object tag : tags instanceof List<?> list ? list : Collections.singleton(tags)) {
        expected.computeIfAbsent((String) tag, same -> new TreeSet<>()).add(row);
      }
    }

    inspect(
        zip(rows),
        index -> {
          var bitmaps =
              index
                  .getColumnHolder("tags")
                  .getIndexSupplier()
                  .as(DictionaryEncodedStringValueIndex.class);
          assertThat(IntStream.range(0, bitmaps.getCardinality()).mapToObj(bitmaps::getValue))
              .containsExactlyElementsOf(expected.keySet());
          assertThat(
                  IntStream.range(0, bitmaps.getCardinality())
                      .mapToObj(id -> rowsOf(bitmaps.getBitmap(id))))
              .containsExactlyElementsOf(expected.values());
        });
  }

  @Test
  void columnsSpanManyPagesAndWideIds() throws IOException {
    List<List<Object>> table = Tables.table(new Random(1), 70_000, 50);
    for (int row = 0; row < table.size(); row++) {
      table.get(row).set(2, "unique " + row);
    }
    Rows rows = sorted(table);

    assertThat(scan(zip(rows))).isEqualTo(withoutEventCounts(rows));
  }

  @Test
  void recordsTheMetadataThatDruidWould() throws IOException {
    inspect(
        zip(sorted(Tables.table(new Random(1), 50, 3))),
        index -> {
          Metadata metadata = index.getMetadata();
          assertThat(index.getDataInterval()).isEqualTo(Intervals.of("1970-01-01/1970-01-02"));
          assertThat(index.getAvailableDimensions())
              .containsExactly("text", "long", "double", "float", "tags");
          assertThat(metadata.isRollup()).isTrue();
          assertThat(metadata.getQueryGranularity()).isEqualTo(Granularities.NONE);
          assertThat(metadata.getTimestampSpec().getTimestampColumn()).isEqualTo("ts");
          assertThat(metadata.getOrdering())
              .extracting(OrderBy::getColumnName)
              .containsExactly("__time", "text", "long", "double", "float");
          assertThat(metadata.getAggregators())
              .containsExactly(
                  new LongSumAggregatorFactory("sum", "sum"),
                  new LongMinAggregatorFactory("least", "least"),
                  new DoubleMaxAggregatorFactory("most", "most"),
                  new FloatSumAggregatorFactory("weight", "weight"));
        });
  }

  private static Rows sorted(List<List<Object>> table) {
    return new SortedRows(Tables.block(Tables.SCHEMA, table), Long.MAX_VALUE);
  }

  private static InputStream zip(Rows rows) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    SegmentZip.write(rows, DAY, out, 1);
    return new ByteArrayInputStream(out.toByteArray());
  }

  private static List<List<Object>> scan(InputStream zip) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (SegmentReader reader = new SegmentReader(zip)) {
      reader.scan(DAY, (time, names, values) -> rows.add(Lists.asList(time, values.clone())));
    }
    return rows;
  }

  private static List<List<Object>> withoutEventCounts(Rows rows) {
    return Tables.values(rows).stream()
        .map(row -> Lists.asList(row.get(0), row.subList(2, row.size()).toArray()))
        .toList();
  }

  private static void inspect(InputStream zip, Consumer<QueryableIndex> checks) throws IOException {
    Path folder = Files.createTempDirectory("segment");
    CompressionUtils.unzip(zip, folder.toFile());
    ObjectMapper mapper =
        new DefaultObjectMapper()
            .setInjectableValues(
                new InjectableValues.Std().addValue(ExprMacroTable.class, ExprMacroTable.nil()));
    try (QueryableIndex index =
        new IndexIO(mapper, ColumnConfig.DEFAULT).loadIndex(folder.toFile())) {
      checks.accept(index);
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static Set<Integer> rowsOf(ImmutableBitmap bitmap) {
    Set<Integer> rows = new TreeSet<>();
    for (var each = bitmap.iterator(); each.hasNext(); ) {
      rows.add(each.next());
    }
    return rows;
  }
}
