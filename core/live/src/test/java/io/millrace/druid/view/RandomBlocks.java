package io.millrace.druid.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Items;
import io.millrace.columns.Json;
import io.millrace.columns.Metric;
import io.millrace.columns.MultiValue;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rollup;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.TextColumn;
import io.millrace.columns.ValueType;
import io.millrace.druid.aggregator.ExpressionAggregator;
import io.millrace.druid.aggregator.PickAggregator;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Blocks of one made-up segment, with every type of column. Each lacks some of the dimensions. */
final class RandomBlocks {
  static final Interval HOUR = new Interval(0, 3_600_000);

  private static final List<Dimension> DIMENSIONS =
      List.of(
          new Dimension("text", ValueType.STRING, true),
          new Dimension("plain", ValueType.STRING, false),
          new Dimension("tags", ValueType.STRING, true),
          new Dimension("long", ValueType.LONG, false),
          new Dimension("float", ValueType.FLOAT, false),
          new Dimension("double", ValueType.DOUBLE, false),
          new Dimension("point", ValueType.SPATIAL, true),
          new Dimension("auto", ValueType.NESTED, true),
          new Dimension("cast", ValueType.NESTED, true, "LONG"),
          new Dimension("json", ValueType.NESTED, true, "COMPLEX<json>"));

  static final List<Metric> SUMS =
      List.of(
          new Metric("sum", ValueType.LONG, Metric.Fold.SUM),
          new Metric("weight", ValueType.DOUBLE, Metric.Fold.SUM));

  static final List<Metric> EVERY_METRIC =
      List.of(
          SUMS.get(0),
          new Metric("most", ValueType.FLOAT, Metric.Fold.MAX),
          new Metric("last", new PickAggregator.Pick(true, ValueType.LONG, 0)),
          new Metric("first", new PickAggregator.Pick(false, ValueType.STRING, 8)),
          sketch("hll", "{'type':'Hll','lgK':12,'target':'HLL_4','utf8':false}"),
          sketch("theta", "{'type':'Theta','size':1024}"),
          sketch("unique", "{'type':'HyperUnique'}"),
          sketch("quantiles", "{'type':'Quantiles','k':128}"),
          sketch(
              "histogram", "{'type':'Histogram','resolution':50,'buckets':7,'lower':0,'upper':9}"),
          new Metric(
              "squares",
              new ExpressionAggregator.Reduction(
                  List.of("a"), "s", "0", "s + a * a", "s + squares", true)));

  private static final List<String> WORDS =
      List.of("", "a", "b", "ab", "\uE000", "😀", "é", "a,\"]\\");

  private static final List<Object> AUTO_VALUES =
      List.of(
          "a",
          "7",
          7L,
          true,
          2.5,
          (1L << 53) + 1,
          List.of(),
          List.of(1L, -2L),
          List.of(1L, 2.5),
          List.of(true),
          List.of(1e300),
          Arrays.asList(1L, "a", null),
          List.of(List.of()),
          Map.of(),
          List.of("1,2", "\"[", "\\"),
          Arrays.asList(null, null),
          List.of(List.of(1L)),
          List.of(Map.of("x", 1L)),
          Map.of("x", 3L));

  private final Random random;
  private final List<Metric> metrics;
  private final boolean rollup;
  private final int variety;
  private final List<Object> autoValues;
  private long place;

  /** With little variety, many rows have the same key. */
  RandomBlocks(Random random, List<Metric> metrics, boolean rollup, int variety) {
    this.random = random;
    this.metrics = metrics;
    this.rollup = rollup;
    this.variety = variety;
    List<Object> from = AUTO_VALUES.subList(0, random.nextBoolean() ? 6 : AUTO_VALUES.size());
    autoValues = Stream.generate(() -> any(from)).limit(1 + random.nextInt(3)).toList();
  }

  ByteBuffer next(int rows) {
    return next(rows, DIMENSIONS.stream().filter(each -> random.nextInt(8) > 0).toList());
  }

  ByteBuffer next(int rows, List<Dimension> dimensions) {
    Schema schema =
        new Schema(
            dimensions, metrics, rollup, new Schema.Timing("ts", "iso", "{\"type\":\"none\"}"));
    List<Column> columns =
        IntStream.range(0, schema.columnCount())
            .mapToObj(index -> column(schema, index, rows))
            .toList();
    return ByteBuffer.wrap(EncodedBlock.encode(Rollup.merge(new Block(schema, rows, columns))));
  }

  private Column column(Schema schema, int index, int rows) {
    if (schema.type(index) == ValueType.STATE) {
      StateColumn.Builder states = new StateColumn.Builder();
      IntStream.range(0, rows).forEach(row -> addItem(schema.name(index), states.startRow(row)));
      return states.build(rows);
    }
    // What a column holds differs from block to block.
    boolean hasNulls = index >= Schema.FIRST_DIMENSION && random.nextInt(4) == 0;
    int mood = random.nextInt(60);
    TextColumn.Builder texts = new TextColumn.Builder(rows);
    NumberColumn.Builder numbers = new NumberColumn.Builder(rows);
    for (int row = 0; row < rows; row++) {
      if (hasNulls && random.nextBoolean()) {
        numbers.setNull(row);
      } else if (schema.type(index).isNumber()) {
        numbers.set(row, number(schema, index, mood));
      } else {
        byte[] entry = entry(schema.name(index), mood);
        texts.set(row, entry, 0, entry.length);
      }
    }
    return schema.type(index).isNumber() ? numbers.build(rows) : texts.build(rows);
  }

  private long number(Schema schema, int index, int mood) {
    long small = random.nextInt(variety);
    if (index < Schema.FIRST_DIMENSION) {
      return index == Schema.TIME ? small * (HOUR.end() / variety) : 1;
    }
    if (schema.type(index).isFloating()) {
      return Double.doubleToLongBits(small / 4.0 - 1);
    }
    return schema.isKey(index) && variety > 2 ? random.nextLong() >> mood : small;
  }

  private byte[] entry(String column, int mood) {
    long small = random.nextInt(variety);
    return switch (column) {
      case "point" -> (small % 9 + ".0," + small % 7 + ".0").getBytes(UTF_8);
      case "auto" -> NestedValue.encode(autoValues.get(mood % autoValues.size()), true);
      case "cast" -> NestedValue.encode(small, true);
      case "json" -> NestedValue.encode(mood < 9 ? small : Map.of("x", small, "y", word()), true);
      case "tags" ->
          mood < 15
              ? MultiValue.encode(Arrays.asList(word(), mood < 3 ? null : word()))
              : word().getBytes(UTF_8);
      default -> word().getBytes(UTF_8);
    };
  }

  private String word() {
    int number = random.nextInt(variety);
    return number < WORDS.size() ? WORDS.get(number) : any(WORDS).repeat(number % 20) + number;
  }

  private void addItem(String metric, StateColumn.Builder states) {
    long value = random.nextInt(9);
    byte[] text = ("v" + value).getBytes(UTF_8);
    if (value == 0) {
      return;
    }
    switch (metric) {
      case "last" ->
          PickAggregator.add(states, Items.Kind.LONG, value, place++, Long.BYTES).putLong(place);
      case "first" ->
          PickAggregator.add(states, Items.Kind.TEXT, value, place++, text.length).put(text);
      case "quantiles", "histogram" -> states.add(Items.Kind.DOUBLE, Double.BYTES).putDouble(value);
      case "squares" -> states.add(Items.Kind.TEXT, NestedValue.encode(List.of(value), false));
      default -> states.add(Items.Kind.TEXT, text);
    }
  }

  private <V> V any(List<V> values) {
    return values.get(random.nextInt(values.size()));
  }

  private static Metric sketch(String name, String settings) {
    return new Metric(
        name, Json.read(settings.replace('\'', '"').getBytes(UTF_8), Aggregate.class));
  }
}
