package io.millrace.columns;

import com.google.common.collect.Maps;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows whose columns are all in memory. */
public record Block(Schema schema, int count, List<Column> columns) implements Rows {
  public static Block of(Rows rows) {
    if (rows instanceof Block block) {
      return block;
    }
    return new Block(
        rows.schema(),
        rows.count(),
        IntStream.range(0, rows.schema().columnCount()).mapToObj(rows::column).toList());
  }

  @Override
  public Column column(int index) {
    return columns.get(index);
  }

  /** One value of a column that is not a state: null, a number, a string, a list or a map. */
  public @Nullable Object value(int column, int row) {
    if (column(column) instanceof TextColumn text) {
      return text.texts().value(text.ids()[row]);
    }
    NumberColumn numbers = (NumberColumn) column(column);
    if (numbers.nulls().get(row)) {
      return null;
    }
    long bits = numbers.values()[row];
    return switch (schema.type(column)) {
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(bits));
      case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(bits));
      default -> Long.valueOf(bits);
    };
  }

  /** Deals the rows to the intervals that hold their times, which must not overlap. */
  public Map<Interval, Rows> byTime(LongFunction<Interval> intervalOf) {
    long[] times = ((NumberColumn) column(Schema.TIME)).values();
    Map<Interval, Integer> parts = new LinkedHashMap<>();
    int[] partOfRow = new int[count];
    for (int row = 0; row < count; ) {
      Interval interval = intervalOf.apply(times[row]);
      int part = parts.computeIfAbsent(interval, unseen -> parts.size());
      do {
        partOfRow[row++] = part;
      } while (row < count && interval.contains(times[row]));
    }
    List<Rows> dealt = split(parts.size(), row -> partOfRow[row]);
    return Maps.transformValues(parts, dealt::get);
  }

  /** A view of the rows in order of time. Those of one time keep their order. */
  public Rows inTimeOrder() {
    return select(((NumberColumn) column(Schema.TIME)).order());
  }

  /** Deals the rows into parts. The result has a view for each part, which may be empty. */
  public List<Rows> split(int parts, IntUnaryOperator partOfRow) {
    if (parts == 1) {
      return List.of(this);
    }
    List<IntArrayList> rows = Stream.generate(IntArrayList::new).limit(parts).toList();
    for (int row = 0; row < count; row++) {
      rows.get(partOfRow.applyAsInt(row)).add(row);
    }
    return rows.stream().map(part -> select(part.toIntArray())).toList();
  }
}
