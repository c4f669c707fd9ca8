package io.millrace.columns;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class MergeTest {
  private static final Schema NO_ROLLUP =
      new Schema(
          Tables.SCHEMA.dimensions(), Tables.SCHEMA.metrics(), false, Tables.SCHEMA.timing());

  @Provide
  Arbitrary<List<List<Object>>> tables() {
    return Tables.tables();
  }

  @Property(seed = "1")
  void hashingRollsUpLikeAMap(@ForAll("tables") List<List<Object>> rows) {
    Block merged = Rollup.merge(Tables.block(Tables.SCHEMA, rows));

    assertThat(Tables.values(merged)).isEqualTo(Tables.rolledUp(rows));
  }

  @Property(seed = "2")
  void sortingRollsUpBlocksHoweverTheyWereCut(
      @ForAll("tables") List<List<Object>> rows, @ForAll boolean cached) {
    List<Block> blocks =
        Lists.partition(rows, 37).stream()
            .map(part -> Rollup.merge(Tables.block(Tables.SCHEMA, part)))
            .toList();

    Rows sorted = new SortedRows(new Concatenation(blocks), cached ? Long.MAX_VALUE : 0);

    assertThat(Tables.values(sorted))
        .containsExactlyInAnyOrderElementsOf(Tables.rolledUp(rows))
        .isSortedAccordingTo(druidsOrder());
  }

  @Property(seed = "6", tries = 200)
  void rowsStayApartWhereASumWouldOverflow(@ForAll long seed) {
    Random random = new Random(seed);
    Schema schema =
        new Schema(
            List.of(),
            List.of(
                new Metric("a", ValueType.LONG, Metric.Fold.SUM),
                new Metric("b", ValueType.LONG, Metric.Fold.SUM)),
            true,
            Tables.SCHEMA.timing());
    List<List<Object>> rows =
        IntStream.range(0, 100)
            .mapToObj(
                row -> List.<Object>of(row % 3L, 1L, random.nextLong(), random.nextLong() >> 1))
            .toList();

    Block hashed = Rollup.merge(Tables.block(schema, rows));
    Rows sorted = new SortedRows(Tables.block(schema, rows), 0);

    assertThat(exactTotals(Tables.values(hashed))).isEqualTo(exactTotals(rows));
    assertThat(exactTotals(Tables.values(sorted))).isEqualTo(exactTotals(rows));
    assertThat(Tables.values(sorted))
        .hasSizeLessThan(rows.size())
        .isSortedAccordingTo(by(0, Long.class));
  }

  @Property
  void rowsStayApartWhereASumWouldBeInfinite(@ForAll boolean single) {
    Schema schema =
        new Schema(
            List.of(),
            List.of(new Metric("a", single ? ValueType.FLOAT : ValueType.DOUBLE, Metric.Fold.SUM)),
            true,
            Tables.SCHEMA.timing());
    double large = single ? -0x1p127 : -0x1p1023;
    List<Object> row = List.of(0L, 1L, large);
    Block block = Tables.block(schema, List.of(row, row));

    assertThat(Rollup.merge(block).count()).isEqualTo(2);
    assertThat(new SortedRows(block, 0).count()).isEqualTo(2);
  }

  @Property(seed = "3", tries = 50)
  void sortingWithoutRollupKeepsEveryRow(@ForAll("tables") List<List<Object>> rows) {
    Rows sorted = new SortedRows(Tables.block(NO_ROLLUP, rows), 0);

    assertThat(Tables.values(sorted))
        .containsExactlyInAnyOrderElementsOf(rows)
        .isSortedAccordingTo(druidsOrder());
  }

  @Property(seed = "20", tries = 200)
  void splittingByTimeKeepsEachIntervalsRowsInOrder(@ForAll("tables") List<List<Object>> rows) {
    LongFunction<Interval> span =
        time -> new Interval(time - time % 7_000, time - time % 7_000 + 7_000);

    Map<Interval, Rows> parts = Tables.block(Tables.SCHEMA, rows).byTime(span);

    assertThat(Maps.transformValues(parts, Tables::values))
        .isEqualTo(
            rows.stream().collect(Collectors.groupingBy(row -> span.apply((Long) row.get(0)))));
  }

  @Property(seed = "4")
  void aKeyGetsTheSameShardInEveryBlock(@ForAll("tables") List<List<Object>> rows) {
    Map<List<Object>, Integer> shardOfKey = new HashMap<>();
    int total = 0;
    for (List<List<Object>> part : Lists.partition(rows, 50)) {
      List<Rows> shards = Rollup.shard(Tables.block(Tables.SCHEMA, part), 4);
      for (int shard = 0; shard < shards.size(); shard++) {
        for (List<Object> row : Tables.values(shards.get(shard))) {
          shardOfKey.putIfAbsent(Tables.key(row), shard);
          assertThat(shardOfKey).containsEntry(Tables.key(row), shard);
          total++;
        }
      }
    }
    assertThat(total).isEqualTo(rows.size());
  }

  @Test
  void aDimensionThatABlockLacksIsNullThere() {
    Schema base = new Schema(List.of(), List.of(), true, Tables.SCHEMA.timing());
    Dimension site = new Dimension("site", ValueType.STRING, true);
    Dimension unit = new Dimension("unit", ValueType.STRING, true);
    Block first =
        Tables.block(base.withDimensions(List.of(site)), List.of(List.of(0L, 1L, "weir")));
    Block second =
        Tables.block(
            base.withDimensions(List.of(unit, site)), List.of(List.of(0L, 2L, "u1", "pond")));

    assertThat(Tables.values(new Concatenation(List.of(first, second))))
        .containsExactly(Arrays.asList(0L, 1L, "weir", null), Arrays.asList(0L, 2L, "pond", "u1"));
  }

  @Test
  void stopsADictionaryThatOutgrowsItsLimit() {
    Block block = Tables.block(Tables.SCHEMA, Tables.table(new Random(1), 500, 50));

    Rows joined = new Concatenation(List.of(block, block), 1_000);

    assertThatThrownBy(() -> joined.column(Schema.FIRST_DIMENSION))
        .isInstanceOf(TooLargeException.class);
  }

  @Property(seed = "5")
  void sortsKeysOfAnyRange(@ForAll long seed, @ForAll @IntRange(max = 63) int shift) {
    long[] original = new Random(seed).longs(3_000).map(key -> key >> shift).toArray();
    long[] keys = original.clone();
    int[] items = IntStream.range(0, keys.length).toArray();

    KeySort.sort(keys, items, 0, keys.length);

    assertThat(keys).isEqualTo(Arrays.stream(original).sorted().toArray());
    assertThat(Arrays.stream(items).mapToLong(item -> original[item]).toArray()).isEqualTo(keys);
    assertThat(Arrays.stream(items).distinct().count()).isEqualTo(keys.length);
  }

  /** By time and column. */
  private static Map<List<Object>, BigInteger> exactTotals(List<List<Object>> rows) {
    Map<List<Object>, BigInteger> totals = new HashMap<>();
    for (List<Object> row : rows) {
      for (int column = Schema.EVENTS; column < row.size(); column++) {
        totals.merge(
            List.of(row.get(0), column),
            BigInteger.valueOf((Long) row.get(column)),
            BigInteger::add);
      }
    }
    return totals;
  }

  /** Java compares strings by UTF-16 code unit, as Druid does. */
  private static Comparator<List<Object>> druidsOrder() {
    return by(0, Long.class)
        .thenComparing(by(2, String.class))
        .thenComparing(by(3, Long.class))
        .thenComparing(by(4, Double.class))
        .thenComparing(by(5, Float.class));
  }

  private static <T extends Comparable<T>> Comparator<List<Object>> by(int column, Class<T> type) {
    return Comparator.comparing(
        row -> type.cast(row.get(column)), Comparator.nullsFirst(Comparator.<T>naturalOrder()));
  }
}
