package io.millrace.druid.aggregator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregator;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Column;
import io.millrace.columns.Interval;
import io.millrace.columns.Items;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.ValueType;
import io.millrace.druid.DruidColumn;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.java.util.common.StringUtils;
import org.apache.druid.query.aggregation.SerializablePairLongDouble;
import org.apache.druid.query.aggregation.SerializablePairLongFloat;
import org.apache.druid.query.aggregation.SerializablePairLongLong;
import org.apache.druid.query.aggregation.SerializablePairLongString;
import org.jspecify.annotations.Nullable;

/**
 * The first or last value of a field.
 *
 * <p>An item is an event's time, its place in the input to break ties, and its value: eight bytes
 * of a number, or text. A null value has the kind {@code PARTIAL}, and no bytes.
 */
public final class PickAggregator implements Aggregator {
  private static final List<ValueType> TYPES =
      List.of(ValueType.LONG, ValueType.FLOAT, ValueType.DOUBLE, ValueType.STRING);
  private static final int HEAD_BYTES = 2 * Long.BYTES;

  @Override
  public String type() {
    return "stringLast";
  }

  @Override
  public List<String> aliases() {
    return TYPES.stream()
        .flatMap(
            type ->
                Stream.of("First", "Last", "FirstFold", "LastFold")
                    .map(Ascii.toLowerCase(type.name())::concat))
        .toList();
  }

  @Override
  public Reading read(AggregatorSpec spec) {
    ValueType values = ValueType.valueOf(Ascii.toUpperCase(spec.type().replaceFirst("[FL].*", "")));
    Pick pick =
        new Pick(
            spec.type().contains("Last"),
            values,
            spec.number("maxStringBytes", 1_024, 0, Integer.MAX_VALUE));
    return new Reading(
        new Metric(spec.name(), pick),
        values.isNumber() ? Input.TIMED_NUMBER : Input.TIMED_TEXT,
        List.of(spec.text("fieldName"), spec.text("timeColumn", Schema.TIME_NAME)));
  }

  @Override
  public Optional<Class<? extends Aggregate>> settings() {
    return Optional.of(Pick.class);
  }

  @Override
  public Map<String, StoredType> columnTypes() {
    return TYPES.stream().collect(Collectors.toMap(PickAggregator::columnType, StoredType::of));
  }

  @Override
  public Aggregated stored(Object value) {
    return new Aggregated.Picked((Long) ((SerializablePair<?, ?>) value).lhs, shown(value));
  }

  @Override
  public @Nullable Object shown(Object value) {
    return ((SerializablePair<?, ?>) value).rhs;
  }

  /** Adds an item, whose value the caller must put into the buffer. */
  public static ByteBuffer add(
      StateColumn.Builder states, Items.Kind kind, long time, long place, int valueBytes) {
    return states.add(kind, HEAD_BYTES + valueBytes).putLong(time).putLong(place);
  }

  /** Whether an item has a time and no value. */
  public static boolean isNull(Items item) {
    return item.kind() == Items.Kind.PARTIAL && item.length() == HEAD_BYTES;
  }

  private static String columnType(ValueType values) {
    return "serializablePairLong"
        + CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, values.name());
  }

  /** Text is cut to {@code maxBytes}. */
  @JsonTypeName("Pick")
  public record Pick(boolean last, ValueType values, int maxBytes) implements Aggregate {
    @Override
    public ObjectNode combining() {
      ObjectNode json =
          Aggregate.typed(Ascii.toLowerCase(values.name()) + (last ? "Last" : "First"));
      return values == ValueType.STRING ? json.put("maxStringBytes", maxBytes) : json;
    }

    /** Leaves each row its winning item. */
    @Override
    public StateColumn compact(String name, StateColumn column) {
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
          if (winners.rowBytes() == 0 || earlier != last) {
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

    @Override
    public StoredColumn store(String name, StateColumn column) {
      return DruidColumn.complex(
          name, columnType(values), StoredType.of(values), column.rows(), pairs(name, column));
    }

    @Override
    public Column finish(String name, StateColumn column) {
      IntFunction<Object> pairs = pairs(name, column);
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
      return values.isNumber() ? numbers.build(column.rows()) : texts.build(column.rows());
    }

    /** Leaves out a pair that stands for no event. */
    @Override
    public void addStored(StateColumn.Builder states, @Nullable Object stored) {
      if (stored instanceof Aggregated.Picked picked) {
        addPair(states, picked.time(), picked.value());
      } else if (stored != null) {
        throw Aggregate.misfit(this, stored);
      }
    }

    private static void addPair(StateColumn.Builder states, long time, @Nullable Object value) {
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

    /** Each row as the pair that Druid stores. */
    private IntFunction<Object> pairs(String name, StateColumn column) {
      Items winners = new Items(compact(name, column));
      long never = last ? Interval.ETERNITY.start() : Interval.ETERNITY.end();
      return row -> {
        boolean any = winners.of(row).next();
        return pair(any ? winners.longAt(0) : never, any && !isNull(winners) ? winners : null);
      };
    }

    private Object pair(long time, @Nullable Items item) {
      if (values == ValueType.STRING) {
        String text =
            item == null
                ? null
                : new String(
                    item.array(), item.start() + HEAD_BYTES, item.length() - HEAD_BYTES, UTF_8);
        return new SerializablePairLongString(time, StringUtils.chop(text, maxBytes));
      }
      if (values == ValueType.LONG) {
        return new SerializablePairLongLong(time, item == null ? null : item.longAt(HEAD_BYTES));
      }
      Double value = item == null ? null : Double.longBitsToDouble(item.longAt(HEAD_BYTES));
      return values == ValueType.DOUBLE
          ? new SerializablePairLongDouble(time, value)
          : new SerializablePairLongFloat(time, value == null ? null : value.floatValue());
    }
  }
}
