package io.millrace.druid.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.dialect.MaintenanceSpec;
import io.millrace.druid.expression.Filter;
import io.millrace.ingest.Ingested;
import io.millrace.partition.MemoryBudget;
import io.millrace.segment.SegmentZip;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.segment.Cursor;
import org.apache.druid.segment.CursorHolder;
import org.apache.druid.segment.nested.StructuredData;
import org.jspecify.annotations.Nullable;

/** Reading in batches must give what Druid's row cursor finds in a segment that Druid wrote. */
class SegmentReadingTest {
  private static final int ROWS = 700;
  private static final String SPEC =
      """
      {'dataSchema':{'timestampSpec':{'column':'ts','format':'millis'},'transformSpec':{},
       'dimensionsSpec':{'forceSegmentSortByTime':%b,'dimensions':['site','tags','noText',{'type':'long','name':'l'},
        {'type':'float','name':'f'},{'type':'double','name':'d'},{'type':'long','name':'noLong'},{'type':'auto','name':'noAuto'},
        {'type':'auto','name':'text'},{'type':'auto','name':'whole'},{'type':'auto','name':'fraction'},{'type':'auto','name':'mixed'},
        {'type':'auto','name':'array'},{'type':'json','name':'tree'}%s]},
       'metricsSpec':[{'type':'count','name':'count'},{'type':'floatSum','name':'floats','fieldName':'n'},
        {'type':'doubleMax','name':'max','fieldName':'n'},{'type':'hyperUnique','name':'unique','fieldName':'v'},
        {'type':'longFirst','name':'first','fieldName':'n'},{'type':'stringLast','name':'last','fieldName':'v'},
        {'type':'expression','name':'sum','fields':['n'],'initialValue':'0','fold':'__acc + cast(nvl(n, 0), `LONG`)','combine':'__acc + sum'}],
       'granularitySpec':{'segmentGranularity':'day','queryGranularity':'none','rollup':false}},
       'ioConfig':{'inputSource':{'type':'inline'},'inputFormat':{'type':'json'}}}""";

  private static final List<List<String>> VALUES =
      List.of(
          List.of("'site':'weir'", "'site':'é#'", "'site':''"),
          List.of("'tags':['a','b#']", "'tags':'a'", "'tags':['a',null]", "'tags':[]"),
          List.of("'l':-#", "'l':0"),
          List.of("'f':0.#", "'d':-#.5"),
          List.of("'text':'t#'", "'whole':#", "'fraction':#.25"),
          List.of("'mixed':#", "'mixed':'m#'"),
          List.of("'array':[1,#]", "'array':[null,2]", "'array':[]"),
          List.of("'tree':{'b':[1,#],'a':'x'}", "'tree':{'a':null}"),
          List.of("'n':#"),
          List.of("'v':'v#'"));

  @Property(seed = "1", tries = 8, shrinking = ShrinkingMode.OFF)
  void blocksHoldTheRowsOfEachInterval(@ForAll long seed, @ForAll boolean sorted)
      throws IOException {
    Random random = new Random(seed);
    try (SegmentReader segment = written(random, sorted)) {
      // The segment's size decides a block's: one row, less than a batch, several batches, all.
      for (int blockRows : List.of(1, 50, 300, 2 * ROWS)) {
        SegmentBlocks reader =
            new SegmentBlocks(
                segment, MaintenanceSpec::storedMetric, (4L << 20) * ROWS / blockRows - 1, 9);
        List<Rows> blocks = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (Interval part : parts(random)) {
          reader.read(part, blocks::add);
          expected.addAll(byCursor(segment, part, null));
        }
        ByteArrayOutputStream zip = new ByteArrayOutputStream();
        MemoryBudget.ofHeap()
            .build(blocks, rows -> SegmentZip.write(rows, new Interval(0, ROWS), zip, 0));

        assertThat(blocks).allMatch(block -> block.count() > 0 && block.count() <= blockRows);
        assertThat(blocks.stream().mapToLong(Rows::events).sum()).isEqualTo(9);
        try (SegmentReader copy = new SegmentReader(new ByteArrayInputStream(zip.toByteArray()))) {
          assertThat(byCursor(copy, Interval.ETERNITY, null).stream().sorted())
              .containsExactlyElementsOf(expected.stream().sorted().toList());
        }
      }
    }
  }

  @Property(seed = "1", tries = 6, shrinking = ShrinkingMode.OFF)
  void storedRowsAreThoseThatPassTheFilter(@ForAll long seed, @ForAll boolean sorted)
      throws IOException {
    Random random = new Random(seed);
    Filter some = Filter.parse(json("{'type':'expression','expression':'l < 0 || n > 3'}"));
    try (SegmentReader segment = written(random, sorted)) {
      List<String> names = names(segment);
      for (Filter filter : Arrays.asList(null, some)) {
        for (Interval part : parts(random)) {
          List<String> found = new ArrayList<>();
          try (StoredRows rows = new StoredRows(segment, part, filter, names)) {
            for (; rows.hasRow(); rows.advance()) {
              found.add(line(names, name -> rows.value(names.indexOf(name))));
            }
          }

          assertThat(found).isEqualTo(byCursor(segment, part, filter));
        }
      }
    }
  }

  /** As if a newer segment hid some of the middle. The last part has no rows. */
  private static List<Interval> parts(Random random) {
    int hidden = 1 + random.nextInt(ROWS / 2);
    return List.of(
        new Interval(0, hidden),
        new Interval(hidden + random.nextInt(ROWS / 4), ROWS),
        new Interval(ROWS, 2 * ROWS));
  }

  private static SegmentReader written(Random random, boolean sorted) throws IOException {
    JsonNode spec = json(SPEC.formatted(sorted, sorted ? "" : ",{'type':'long','name':'__time'}"));
    ((ObjectNode) spec.at("/ioConfig/inputSource"))
        .put(
            "data",
            IntStream.range(0, ROWS)
                .mapToObj(time -> event(time, random))
                .collect(Collectors.joining("\n")));
    Path scratch = Files.createTempDirectory(Path.of("target"), "reading");
    return new SegmentReader(Iterables.getOnlyElement(new DruidIngestion(spec, scratch).segments));
  }

  private static String event(int time, Random random) {
    return Ingested.json(
        VALUES.stream()
            .filter(each -> random.nextInt(4) > 0)
            .map(each -> "," + each.get(random.nextInt(each.size())))
            .map(member -> member.replace("#", String.valueOf(1 + random.nextInt(40))))
            .collect(Collectors.joining("", "{'ts':" + time, "}")));
  }

  private static List<String> byCursor(
      SegmentReader segment, Interval part, @Nullable Filter filter) {
    List<String> rows = new ArrayList<>();
    try (CursorHolder holder =
        segment.cursor(
            SegmentReader.within(part).setFilter(filter == null ? null : filter.onSegments()))) {
      for (Cursor cursor = holder.asCursor(); !cursor.isDone(); cursor.advance()) {
        var columns = cursor.getColumnSelectorFactory();
        rows.add(line(names(segment), name -> columns.makeColumnValueSelector(name).getObject()));
      }
    }
    return rows;
  }

  private static List<String> names(SegmentReader segment) {
    List<String> names = new ArrayList<>(segment.columns());
    names.add(Schema.TIME_NAME);
    return names;
  }

  /** A row's values with their types, leaving out nulls. */
  private static String line(List<String> names, Function<String, @Nullable Object> values) {
    Map<String, String> row = new TreeMap<>();
    for (String name : names) {
      Object value = StructuredData.unwrap(values.apply(name));
      if (value != null) {
        row.put(name, text(value));
      }
    }
    return row.toString();
  }

  private static String text(Object value) {
    if (value instanceof SerializablePair<?, ?> pair) {
      return new Aggregated.Picked((Long) pair.lhs, pair.rhs).toString();
    }
    if (value instanceof HyperLogLogCollector collector) {
      return Arrays.toString(collector.toByteArray());
    }
    if (value instanceof Aggregated.Sketch sketch) {
      return Arrays.toString(sketch.bytes());
    }
    return value instanceof Aggregated.Picked
        ? value.toString()
        : value.getClass().getSimpleName() + new String(Json.write(value), UTF_8);
  }

  private static JsonNode json(String text) {
    return Json.read(Ingested.json(text).getBytes(UTF_8), JsonNode.class);
  }
}
