package io.millrace.druid.aggregator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CaseFormat;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Column;
import io.millrace.columns.Interval;
import io.millrace.columns.Items;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.StateColumn;
import io.millrace.columns.TextColumn;
import io.millrace.columns.ValueType;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.java.util.common.StringUtils;
import org.apache.druid.query.aggregation.SerializablePairLongDouble;
import org.apache.druid.query.aggregation.SerializablePairLongFloat;
import org.apache.druid.query.aggregation.SerializablePairLongLong;
import org.apache.druid.query.aggregation.SerializablePairLongString;
import org.jspecify.annotations.Nullable;

/**
 * The state of a first or last aggregator.
 *
 * <p>An item is an event's time, its place in the input to break ties, and its value: eight bytes
 * of a number, or text. A null value has the kind {@code PARTIAL}, and no bytes.
 */
public final class Picks {
  /** Druid's name for a column of these starts so, and ends with the type of its values. */
  public static final String PAIR = "serializablePairLong";

  private static final int HEAD_BYTES = 2 * Long.BYTES;

  private Picks() {}

  /** Adds an item, whose value the caller must put into the buffer. */
  public static ByteBuffer add(
      StateColumn.Builder states, Items.Kind kind, long time, long place, int valueBytes) {
    return states.add(kind, HEAD_BYTES + valueBytes).putLong(time).putLong(place);
  }

  /** Whether an item has a time and no value. */
  public static boolean isNull(Items item) {
    return item.kind() == Items.Kind.PARTIAL && item.length() == HEAD_BYTES;
  }

  /** Adds a pair that a segment holds, unless it stands for no event. */
  public static void addStored(StateColumn.Builder states, long time, @Nullable Object value) {
    if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      add(states, Items.Kind.TEXT, time, 0, bytes.length).put(bytes);
    } else if (value instanceof Long whole) {
      add(states, Items.Kind.LONG, time, 0, Long.BYTES).putLong(whole);
    } else if (value instanceof Number fraction) {
      add(states, Items.Kind.DOUBLE, time, 0, Long.BYTES).putDouble(fraction.doubleValue());
    } else if (time > Interval.ETERNITY.start() && time < Interval.ETERNITY.end() - 1) {
      add(states, Items.Kind.PARTIAL, time, 0, 0);
    }
  }

  /** Leaves each row its winning item. */
  static StateColumn compact(Aggregate.Pick pick, StateColumn column) {
    StateColumn.Builder winners = new StateColumn.Builder();
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      winners.startRow(row);
      long bestTime = 0;
      long bestPlace = 0;
      for (items.of(row); items.next(); ) {
        long time = items.longAt(0);
        long place = items.longAt(Long.BYTES);
        boolean earlier = time < bestTime || (time == bestTime && place < bestPlace);
        if (winners.rowBytes() == 0 || earlier != pick.last()) {
          bestTime = time;
          bestPlace = place;
          winners
              .startRow(row)
              .add(items.kind(), items.length())
              .put(items.array(), items.start(), items.length());
        }
      }
    }
    return winners.build(column.rows());
  }

  public static String columnType(Aggregate.Pick pick) {
    return PAIR + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, pick.values().name());
  }

  /** Each row as the pair that Druid stores. */
  public static IntFunction<Object> pairs(Aggregate.Pick pick, StateColumn column) {
    Items winners = new Items(compact(pick, column));
    long never = pick.last() ? Interval.ETERNITY.start() : Interval.ETERNITY.end();
    return row -> {
      boolean any = winners.of(row).next();
      return pair(pick, any ? winners.longAt(0) : never, any && !isNull(winners) ? winners : null);
    };
  }

  /** Each row's value, without its time. */
  static Column values(Aggregate.Pick pick, StateColumn column) {
    IntFunction<Object> pairs = pairs(pick, column);
    TextColumn.Builder texts = new TextColumn.Builder(0);
    NumberColumn.Builder numbers = new NumberColumn.Builder(0);
    for (int row = 0; row < column.rows(); row++) {
      Object value = ((SerializablePair<?, ?>) pairs.apply(row)).rhs;
      if (value instanceof String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        texts.set(row, utf8, 0, utf8.length);
      } else if (value instanceof Number number) {
        numbers.set(
            row,
            value instanceof Long
                ? number.longValue()
                : Double.doubleToLongBits(number.doubleValue()));
      } else {
        numbers.setNull(row);
      }
    }
    return pick.values().isNumber() ? numbers.build(column.rows()) : texts.build(column.rows());
  }

  private static Object pair(Aggregate.Pick pick, long time, @Nullable Items item) {
    if (pick.values() == ValueType.STRING) {
      String text =
          item == null
              ? null
              : new String(
                  item.array(), item.start() + HEAD_BYTES, item.length() - HEAD_BYTES, UTF_8);
      return new SerializablePairLongString(time, StringUtils.chop(text, pick.maxBytes()));
    }
    if (pick.values() == ValueType.LONG) {
      return new SerializablePairLongLong(time, item == null ? null : item.longAt(HEAD_BYTES));
    }
    Double value = item == null ? null : Double.longBitsToDouble(item.longAt(HEAD_BYTES));
    return pick.values() == ValueType.DOUBLE
        ? new SerializablePairLongDouble(time, value)
        : new SerializablePairLongFloat(time, value == null ? null : value.floatValue());
  }
}
