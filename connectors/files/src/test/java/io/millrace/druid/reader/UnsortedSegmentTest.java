package io.millrace.druid.reader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.StoredType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Druid can sort a segment by other columns, so that an interval's rows lie all over it. */
class UnsortedSegmentTest {
  private static final int ROWS = 2_000;
  private static final int BATCH_ROWS = 50;
  private static final String SPEC =
      """
      {"dataSchema":{"timestampSpec":{"column":"ts","format":"millis"},"metricsSpec":[],"transformSpec":{},
        "dimensionsSpec":{"forceSegmentSortByTime":false,"dimensions":[{"type":"long","name":"id"},
          "site","tags",{"type":"auto","name":"mixed"},{"type":"long","name":"__time"}]},
        "granularitySpec":{"segmentGranularity":"day","queryGranularity":"none","rollup":false}},
       "ioConfig":{"inputSource":{"type":"inline"},"inputFormat":{"type":"json"}}}""";

  @TempDir private static Path scratch;
  private static SegmentReader segment;

  private record Event(long ts, long id, String site, List<String> tags, Object mixed) {
    static Event of(long id) {
      return new Event(
          id * 7_919 % ROWS,
          id,
          "site" + id % 13,
          List.of("a" + id, "b" + id % 5),
          id % 3 == 0 ? (Object) id : "text" + id);
    }
  }

  /** Keeps a batch of one column. */
  private record Cells(Object[] values) implements StoredColumns.Values {
    @Override
    public void setLong(int row, long value) {
      values[row] = value;
    }

    @Override
    public void setDouble(int row, double value) {
      values[row] = value;
    }

    @Override
    public void setText(int row, byte[] utf8) {
      values[row] = new String(utf8, UTF_8);
    }

    @Override
    public void setNull(int row) {
      values[row] = null;
    }
  }

  @BeforeAll
  static void build() throws IOException {
    JsonNode spec = Json.read(SPEC.getBytes(UTF_8), JsonNode.class);
    ((ObjectNode) spec.at("/ioConfig/inputSource"))
        .put(
            "data",
            events(Interval.ETERNITY)
                .map(
                    e ->
                        json(
                            Map.of(
                                "ts", e.ts, "id", e.id, "site", e.site, "tags", e.tags, "mixed",
                                e.mixed)))
                .collect(Collectors.joining("\n")));
    segment =
        new SegmentReader(Iterables.getOnlyElement(new DruidIngestion(spec, scratch).segments));
  }

  @AfterAll
  static void close() throws IOException {
    segment.close();
  }

  /** Half the rows, all but the first, so few that most batches have none, one, none, and all. */
  static Stream<Interval> parts() {
    return Stream.of(
        new Interval(500, 1_500),
        new Interval(1, ROWS),
        new Interval(700, 705),
        new Interval(0, 1),
        new Interval(ROWS, ROWS + 10),
        Interval.ETERNITY);
  }

  @ParameterizedTest
  @MethodSource("parts")
  void scanAndCountGiveTheRowsOfAnInterval(Interval part) {
    List<List<Object>> rows = new ArrayList<>();
    segment.scan(
        part, (time, names, values) -> rows.add(List.of(time, Arrays.asList(values.clone()))));

    assertThat(rows)
        .isEqualTo(
            events(part).map(e -> List.of(e.ts, List.of(e.id, e.site, e.tags, e.mixed))).toList());
    assertThat(segment.count(part)).isEqualTo(rows.size());
  }

  @ParameterizedTest
  @MethodSource("parts")
  void storedColumnsGiveTheRowsOfAnInterval(Interval part) {
    List<StoredColumns.Wanted> wanted =
        List.of(
            new StoredColumns.Wanted("__time", StoredType.LONG),
            new StoredColumns.Wanted("tags", StoredType.TEXTS),
            new StoredColumns.Wanted("id", StoredType.LONG),
            new StoredColumns.Wanted("mixed", StoredType.TEXT),
            new StoredColumns.Wanted("site", StoredType.TEXT));
    Cells[] cells =
        wanted.stream().map(each -> new Cells(new Object[BATCH_ROWS])).toArray(Cells[]::new);
    List<List<Object>> rows = new ArrayList<>();
    try (StoredColumns columns = new StoredColumns(segment, part, wanted, BATCH_ROWS)) {
      for (int count = columns.read(cells); count > 0; count = columns.read(cells)) {
        IntStream.range(0, count)
            .forEach(row -> rows.add(Stream.of(cells).map(each -> each.values[row]).toList()));
      }
    }

    assertThat(rows)
        .isEqualTo(
            events(part)
                .map(e -> List.of(e.ts, json(e.tags), e.id, e.mixed.toString(), e.site))
                .toList());
  }

  private static Stream<Event> events(Interval part) {
    return LongStream.range(0, ROWS)
        .mapToObj(Event::of)
        .filter(event -> event.ts >= part.start() && event.ts < part.end());
  }

  private static String json(Object value) {
    return new String(Json.write(value), UTF_8);
  }
}
