package io.millrace.druid.view;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Dimension;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Metric;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.ValueType;
import io.millrace.druid.extension.DruidExtensions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.query.QueryContext;
import org.apache.druid.query.filter.DimFilter;
import org.apache.druid.query.filter.NotDimFilter;
import org.apache.druid.segment.CursorBuildSpec;
import org.apache.druid.segment.QueryableIndex;
import org.apache.druid.segment.VirtualColumns;
import org.apache.druid.segment.column.ColumnType;
import org.apache.druid.segment.virtual.NestedFieldVirtualColumn;

/**
 * A snapshot must read as the file that is written of its blocks, whatever came before or after.
 */
class SameAsFileTest {
  /** So little that parts hold a few hundred rows, and pages are read again and again. */
  private static final int TIGHT_MEMORY = 200_000;

  private static final List<String> FILTERS =
      List.of(
          "{'type':'equals','column':'text','matchValueType':'STRING','matchValue':'a'}",
          "{'type':'equals','column':'plain','matchValueType':'STRING','matchValue':''}",
          "{'type':'in','dimension':'tags','values':['b','😀',null]}",
          "{'type':'null','column':'text'}",
          "{'type':'null','column':'long'}",
          "{'type':'null','column':'auto'}",
          "{'type':'range','column':'text','matchValueType':'STRING','lower':'ab','upper':'\uE000'}",
          "{'type':'range','column':'cast','matchValueType':'LONG','lower':1,'upper':40}",
          "{'type':'range','column':'double','matchValueType':'DOUBLE','upper':0}",
          "{'type':'like','dimension':'tags','pattern':'a%'}",
          "{'type':'regex','dimension':'text','pattern':'1'}",
          "{'type':'equals','column':'auto','matchValueType':'LONG','matchValue':7}",
          "{'type':'equals','column':'x','matchValueType':'LONG','matchValue':1}");

  @Property(seed = "1", tries = 25)
  void everyTypeOfColumn(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    RandomBlocks blocks = new RandomBlocks(random, RandomBlocks.EVERY_METRIC, false, 300);

    throughAHistory(random, blocks, TIGHT_MEMORY, SameAsFileTest::compareRows);
  }

  @Property(seed = "2", tries = 10)
  void fewRowsAreRolledUpWholly(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    RandomBlocks blocks = new RandomBlocks(random, RandomBlocks.EVERY_METRIC, true, 2);

    throughAHistory(random, blocks, 100 << 20, SameAsFileTest::compareRows);
  }

  @Property(seed = "3", tries = 25)
  void moreRowsAddUpToTheSame(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    RandomBlocks blocks = new RandomBlocks(random, RandomBlocks.SUMS, true, 2);

    throughAHistory(
        random,
        blocks,
        2 * TIGHT_MEMORY,
        (live, file, unused) -> assertThat(sums(live, file)).isEqualTo(sums(file, file)));
  }

  @Property(seed = "4", tries = 2)
  void largeColumns(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    RandomBlocks blocks = new RandomBlocks(random, RandomBlocks.EVERY_METRIC, false, 3_000_000);
    List<Dimension> dimensions =
        List.of(
            new Dimension("text", ValueType.STRING, true),
            new Dimension("tags", ValueType.STRING, true),
            new Dimension("long", ValueType.LONG, false),
            new Dimension("json", ValueType.NESTED, true));
    List<ByteBuffer> added =
        Stream.generate(() -> blocks.next(4_000, dimensions)).limit(4).toList();

    try (RowStore store = Stores.of(Long.MAX_VALUE, 40 << 20);
        LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
        Readings file = Readings.ofFile(added)) {
      added.forEach(block -> rows.add(0, block));
      try (RowsSnapshot snapshot = rows.snapshot()) {
        assertThat(snapshot.indexes()).hasSize(1);
        compareRows(new Readings(snapshot.indexes()), file, random);
      }
    }
  }

  @Property(seed = "5", tries = 150)
  void eachPartOfAnAutoColumnHasTheTypeOfAllItsValues(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    RandomBlocks blocks = new RandomBlocks(random, List.of(), false, 9);
    List<Dimension> auto = List.of(new Dimension("auto", ValueType.NESTED, true));
    List<ByteBuffer> added = Stream.generate(() -> blocks.next(2, auto)).limit(4).toList();

    try (RowStore store = Stores.of(Long.MAX_VALUE, 1_000);
        LiveRows<Integer> rows = store.open(RandomBlocks.HOUR);
        Readings file = Readings.ofFile(added)) {
      added.forEach(block -> rows.add(0, block));
      try (RowsSnapshot snapshot = rows.snapshot()) {
        assertThat(snapshot.indexes()).hasSize(4);
        compareRows(new Readings(snapshot.indexes()), file, random);
      }
    }
  }

  private interface Comparison {
    void check(Readings live, Readings file, Random random) throws IOException;
  }

  private record Taken(RowsSnapshot snapshot, List<ByteBuffer> blocks) {}

  /** Some snapshots are read at once, and others only when the segment has been closed. */
  private static void throughAHistory(
      Random random, RandomBlocks blocks, long memory, Comparison comparison) throws IOException {
    try (RowStore store = Stores.of(Long.MAX_VALUE, memory)) {
      List<Taken> kept = new ArrayList<>();
      try (LiveRows<Integer> rows = store.open(RandomBlocks.HOUR)) {
        Map<Integer, ByteBuffer> held = new TreeMap<>();
        for (int step = 0, steps = 1 + random.nextInt(25); step < steps; step++) {
          change(random, rows, held, step, blocks.next(1 + random.nextInt(1 + 6 * step)));
          Taken taken = new Taken(rows.snapshot(), List.copyOf(held.values()));
          if (step + 1 == steps || random.nextInt(20) == 0) {
            kept.add(taken);
          } else if (random.nextInt(10) == 0) {
            check(taken, comparison, random);
          } else {
            new Readings(taken.snapshot().indexes())
                .rows(CursorBuildSpec.FULL_SCAN, List.of("text", "tags", "sum"));
            taken.snapshot().close();
          }
        }
      }
      for (Taken taken : kept) {
        check(taken, comparison, random);
      }
      assertThat(store.diskBytes()).isZero();
      assertThat(store.cachedBytes()).isZero();
    }
  }

  /** As in the roll-up, a replacement has the rows of the blocks whose place it takes. */
  private static void change(
      Random random,
      LiveRows<Integer> rows,
      Map<Integer, ByteBuffer> held,
      int tag,
      ByteBuffer block) {
    if (random.nextBoolean()) {
      rows.add(tag, block);
    } else {
      rows.addReplaceable(tag, block);
    }
    held.put(tag, block);
    if (random.nextInt(6) == 0) {
      Set<Integer> gone =
          held.keySet().stream()
              .filter(each -> each == tag || random.nextInt(3) == 0)
              .collect(Collectors.toSet());
      Rows joined =
          new Concatenation(gone.stream().map(held::remove).map(EncodedBlock::wrap).toList());
      ByteBuffer merged = ByteBuffer.wrap(EncodedBlock.encode(Rollup.merge(joined)));
      rows.replace(gone::contains, List.of(new LiveRows.Tagged<>(tag, merged)));
      held.put(tag, merged);
    }
  }

  private static void check(Taken taken, Comparison comparison, Random random) throws IOException {
    long events = taken.blocks().stream().map(EncodedBlock::wrap).mapToLong(Rows::events).sum();
    try (RowsSnapshot snapshot = taken.snapshot();
        Readings file = Readings.ofFile(taken.blocks())) {
      assertThat(snapshot.events()).isEqualTo(events);
      assertThat(snapshot.rows().stream().mapToLong(Rows::events).sum()).isEqualTo(events);
      assertThat(snapshot.types())
          .isEqualTo(
              Maps.toMap(
                  columns(file),
                  name -> file.indexes().get(0).getColumnCapabilities(name).asTypeString()));
      comparison.check(new Readings(snapshot.indexes()), file, random);
    }
  }

  private static void compareRows(Readings live, Readings file, Random random) throws IOException {
    List<String> columns = columns(file);
    QueryableIndex written = file.indexes().get(0);
    for (String column : columns) {
      assertThat(live.descriptions(column)).as(column).isEqualTo(file.descriptions(column));
      if (written.getColumnCapabilities(column).hasNulls().isMaybeTrue()) {
        assertThat(live.indexes())
            .allMatch(index -> index.getColumnCapabilities(column).hasNulls().isTrue());
      }
    }
    assertThat(metadata(live)).isEqualTo(metadata(file));
    List<String> specs = new ArrayList<>(List.of("{'type':'true'}"));
    random.ints(4, 0, FILTERS.size()).mapToObj(FILTERS::get).forEach(specs::add);
    if (columns.contains("point")) {
      specs.add(
          "{'type':'spatial','dimension':'point','bound':{'type':'radius','coords':[2,2],'radius':3}}");
    }
    for (String filter : specs) {
      CursorBuildSpec spec = spec(filter, random);
      assertSame(filter, live.rows(spec, columns), file.rows(spec, columns));
      assertSame(filter, live.vectors(spec, columns), file.vectors(spec, columns));
    }
  }

  /** Live rows are sorted by time alone. */
  private static JsonNode metadata(Readings readings) {
    return DruidExtensions.mapper()
        .<ObjectNode>valueToTree(requireNonNull(readings.indexes().get(0).getMetadata()))
        .without("ordering");
  }

  private static void assertSame(
      String filter, Multiset<List<String>> live, Multiset<List<String>> file) {
    assertThat(Multisets.difference(live, file).stream().limit(2))
        .as(filter)
        .isEqualTo(Multisets.difference(file, live).stream().limit(2).toList());
  }

  private static CursorBuildSpec spec(String filter, Random random) throws IOException {
    DimFilter parsed =
        DruidExtensions.mapper().readValue(filter.replace('\'', '"'), DimFilter.class);
    long start = random.nextBoolean() ? 0 : random.nextLong(RandomBlocks.HOUR.end());
    return CursorBuildSpec.builder()
        .setFilter((random.nextInt(4) == 0 ? new NotDimFilter(parsed) : parsed).toFilter())
        .setInterval(Intervals.utc(start, start + RandomBlocks.HOUR.end() - random.nextInt(99_999)))
        .setVirtualColumns(
            VirtualColumns.create(
                new NestedFieldVirtualColumn("json", "$.x", "x", ColumnType.LONG)))
        .setQueryContext(QueryContext.of(Map.of("vectorSize", 1 + random.nextInt(600))))
        .build();
  }

  /** Each metric's total for each key. */
  private static Map<List<String>, Double> sums(Readings readings, Readings file) {
    Map<List<String>, Double> sums = new HashMap<>();
    for (Metric metric : RandomBlocks.SUMS) {
      List<String> columns = new ArrayList<>(List.of(metric.name(), Schema.TIME_NAME));
      file.indexes().get(0).getAvailableDimensions().forEach(columns::add);
      for (List<String> row : readings.rows(CursorBuildSpec.FULL_SCAN, columns)) {
        if (!row.get(0).equals("null")) {
          List<String> key = new ArrayList<>(row);
          key.set(0, metric.name());
          sums.merge(key, Double.valueOf(row.get(0)), Double::sum);
        }
      }
    }
    return sums;
  }

  private static List<String> columns(Readings file) {
    return Stream.concat(
            Stream.of(Schema.TIME_NAME), file.indexes().get(0).getColumnNames().stream())
        .toList();
  }
}
