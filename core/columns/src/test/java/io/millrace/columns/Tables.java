package io.millrace.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Rows as plain lists, and the obvious way to roll up and sort them, to check the fast way by. */
public final class Tables {
  /** Time, events, two strings, three numeric dimensions and four metrics. */
  public static final Schema SCHEMA =
      new Schema(
          List.of(
              new Dimension("text", ValueType.STRING, true),
              new Dimension("long", ValueType.LONG, false),
              new Dimension("double", ValueType.DOUBLE, false),
              new Dimension("float", ValueType.FLOAT, false),
              new Dimension("tags", ValueType.STRING, true)),
          List.of(
              new Metric("sum", ValueType.LONG, Metric.Fold.SUM),
              new Metric("least", ValueType.LONG, Metric.Fold.MIN),
              new Metric("most", ValueType.DOUBLE, Metric.Fold.MAX),
              new Metric("weight", ValueType.FLOAT, Metric.Fold.SUM)),
          true,
          new Schema.Timing("ts", "iso", "{\"type\":\"none\"}"));

  private static final List<String> PIECES =
      List.of("a", "b", "\0", "é", "\uE000", "\uFFFD", "😀", "prefix-shared-");

  private Tables() {}

  /** Tables of {@link #SCHEMA} in which keys often repeat, and every kind of value occurs. */
  public static Arbitrary<List<List<Object>>> tables() {
    return Combinators.combine(
            Arbitraries.longs(),
            Arbitraries.integers().between(1, 600),
            Arbitraries.of(1, 2, 3, 50))
        .as((seed, count, variety) -> table(new Random(seed), count, variety));
  }

  public static List<List<Object>> table(Random random, int count, int variety) {
    return Stream.generate(() -> row(random, variety)).limit(count).toList();
  }

  public static String text(Random random, int variety) {
    return Stream.generate(() -> PIECES.get(random.nextInt(Math.min(variety, PIECES.size()))))
        .limit(random.nextInt(Math.min(variety, 6) + 1))
        .collect(Collectors.joining());
  }

  public static Block block(Schema schema, List<List<Object>> rows) {
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < schema.columnCount(); index++) {
      TextColumn.Builder texts = new TextColumn.Builder(1);
      NumberColumn.Builder numbers = new NumberColumn.Builder(1);
      for (int row = 0; row < rows.size(); row++) {
        Object value = rows.get(row).get(index);
        if (value == null) {
          numbers.setNull(row);
        } else if (value instanceof Number number) {
          numbers.set(
              row,
              value instanceof Long
                  ? number.longValue()
                  : Double.doubleToLongBits(number.doubleValue()));
        } else {
          byte[] entry =
              value instanceof List<?> list
                  ? MultiValue.encode(list.stream().map(String.class::cast).toList())
                  : value.toString().getBytes(UTF_8);
          texts.set(row, entry, 0, entry.length);
        }
      }
      columns.add(
          schema.type(index) == ValueType.STRING
              ? texts.build(rows.size())
              : numbers.build(rows.size()));
    }
    return new Block(schema, rows.size(), columns);
  }

  public static List<List<Object>> values(Rows rows) {
    Block block = Block.of(rows);
    return IntStream.range(0, block.count())
        .mapToObj(
            row ->
                IntStream.range(0, block.columns().size())
                    .mapToObj(column -> block.value(column, row))
                    .toList())
        .toList();
  }

  /** Time and dimensions. */
  public static List<Object> key(List<Object> row) {
    return IntStream.range(0, SCHEMA.firstMetric())
        .filter(SCHEMA::isKey)
        .mapToObj(row::get)
        .toList();
  }

  public static List<List<Object>> rolledUp(List<List<Object>> rows) {
    Map<List<Object>, List<Object>> byKey = new LinkedHashMap<>();
    rows.forEach(row -> byKey.merge(key(row), row, Tables::fold));
    return List.copyOf(byKey.values());
  }

  private static List<Object> fold(List<Object> left, List<Object> right) {
    List<Object> folded = new ArrayList<>(left);
    fold(folded, right, Schema.EVENTS, Long.class, Long::sum);
    fold(folded, right, 7, Long.class, Long::sum);
    fold(folded, right, 8, Long.class, Math::min);
    fold(folded, right, 9, Double.class, Math::max);
    fold(folded, right, 10, Float.class, Float::sum);
    return folded;
  }

  private static <T> void fold(
      List<Object> into, List<Object> other, int column, Class<T> type, BinaryOperator<T> how) {
    into.set(
        column,
        Stream.of(into.get(column), other.get(column))
            .filter(Objects::nonNull)
            .map(type::cast)
            .reduce(how)
            .orElse(null));
  }

  private static List<Object> row(Random random, int variety) {
    List<Object> row = new ArrayList<>();
    row.add(1_000L * random.nextInt(variety));
    row.add(1L + random.nextInt(3));
    row.add(text(random, variety));
    row.add(variety > 3 ? random.nextLong() >> random.nextInt(64) : (long) random.nextInt(variety));
    row.add(
        List.of(0.0, -0.0, -1.5, Double.NaN, 1e300, -1e300, 0.1)
            .get(random.nextInt(Math.min(7, variety))));
    row.add(random.nextInt(variety) / -3f);
    row.add(
        random.nextInt(4) == 0
            ? Arrays.asList(text(random, variety), null, "x")
            : text(random, variety));
    row.add(random.nextLong() >> 20);
    row.add(random.nextLong());
    row.add(random.nextGaussian());
    // Quarters add up exactly in any order.
    row.add(random.nextInt(100) / 4f);
    for (int column = Schema.FIRST_DIMENSION; column < row.size(); column++) {
      if (random.nextInt(8) == 0) {
        row.set(column, null);
      }
    }
    return row;
  }
}
