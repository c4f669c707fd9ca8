package io.millrace.format.parquet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.millrace.event.TemporalValue;
import io.millrace.format.TimeUnits;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Turns Parquet's values into Java's, keeping every decimal's scale, and times in one unit. */
record ParquetValues(boolean binaryAsString, TimeUnits units) {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final long MILLIS_PER_DAY = Duration.ofDays(1).toMillis();

  /** With {@code isTime}, a timestamp of any unit gives a {@link TemporalValue}. */
  Converter converter(Type type, boolean isTime, Consumer<@Nullable Object> target) {
    return type.isPrimitive()
        ? new Primitive(
            type.getLogicalTypeAnnotation(),
            type.asPrimitiveType().getPrimitiveTypeName(),
            isTime,
            target)
        : new Group(type.asGroupType(), target);
  }

  private static TimeUnit unitOf(LogicalTypeAnnotation.TimeUnit unit) {
    return switch (unit) {
      case MILLIS -> TimeUnit.MILLISECONDS;
      case MICROS -> TimeUnit.MICROSECONDS;
      case NANOS -> TimeUnit.NANOSECONDS;
    };
  }

  private final class Primitive extends PrimitiveConverter {
    private final @Nullable LogicalTypeAnnotation meaning;
    private final PrimitiveType.PrimitiveTypeName stored;
    private final boolean isTime;
    private final Consumer<@Nullable Object> target;

    Primitive(
        @Nullable LogicalTypeAnnotation meaning,
        PrimitiveType.PrimitiveTypeName stored,
        boolean isTime,
        Consumer<@Nullable Object> target) {
      this.meaning = meaning;
      this.stored = stored;
      this.isTime = isTime;
      this.target = target;
    }

    @Override
    public void addBoolean(boolean value) {
      target.accept(value);
    }

    @Override
    public void addFloat(float value) {
      target.accept(value);
    }

    @Override
    public void addDouble(double value) {
      target.accept(value);
    }

    @Override
    public void addInt(int value) {
      if (meaning instanceof LogicalTypeAnnotation.DateLogicalTypeAnnotation) {
        addTime(value * MILLIS_PER_DAY);
      } else {
        addLong(isUnsigned() ? Integer.toUnsignedLong(value) : value);
      }
    }

    @Override
    public void addLong(long value) {
      if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
        target.accept(BigDecimal.valueOf(value, decimal.getScale()));
      } else if (meaning
          instanceof LogicalTypeAnnotation.TimestampLogicalTypeAnnotation timestamp) {
        TimeUnit unit = unitOf(timestamp.getUnit());
        addTime(isTime ? TimeUnits.millis(value, unit) : units.number(value, unit));
      } else if (meaning instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation ofDay) {
        target.accept(TimeUnits.millis(value, unitOf(ofDay.getUnit())));
      } else {
        target.accept(
            value < 0 && isUnsigned()
                ? new BigDecimal(Long.toUnsignedString(value))
                : (Object) value);
      }
    }

    @Override
    public void addBinary(Binary value) {
      if (stored == PrimitiveType.PrimitiveTypeName.INT96) {
        ByteBuffer parts = value.toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        long millisOfDay = parts.getLong() / 1_000_000;
        addTime((parts.getInt() - JULIAN_DAY_OF_1970) * MILLIS_PER_DAY + millisOfDay);
      } else if (meaning instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
        target.accept(new BigDecimal(new BigInteger(value.getBytes()), decimal.getScale()));
      } else if (meaning instanceof LogicalTypeAnnotation.UUIDLogicalTypeAnnotation) {
        ByteBuffer halves = value.toByteBuffer().order(ByteOrder.BIG_ENDIAN);
        target.accept(new UUID(halves.getLong(), halves.getLong()).toString());
      } else {
        target.accept(isText() ? value.toStringUsingUTF8() : value.getBytes());
      }
    }

    private void addTime(long millis) {
      target.accept(isTime ? (Object) new TemporalValue(millis, 0) : (Object) millis);
    }

    private boolean isUnsigned() {
      return meaning instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation whole
          && !whole.isSigned();
    }

    private boolean isText() {
      return binaryAsString
          || meaning instanceof LogicalTypeAnnotation.StringLogicalTypeAnnotation
          || meaning instanceof LogicalTypeAnnotation.EnumLogicalTypeAnnotation
          || meaning instanceof LogicalTypeAnnotation.JsonLogicalTypeAnnotation;
    }
  }

  private final class Group extends GroupConverter {
    private final GroupType type;
    private final Consumer<@Nullable Object> target;
    private final List<Converter> members = new ArrayList<>();
    private final ListMultimap<String, @Nullable Object> values = ArrayListMultimap.create();

    Group(GroupType type, Consumer<@Nullable Object> target) {
      this.type = type;
      this.target = target;
      type.getFields()
          .forEach(
              member ->
                  members.add(
                      converter(member, false, value -> values.put(member.getName(), value))));
    }

    @Override
    public Converter getConverter(int index) {
      return members.get(index);
    }

    @Override
    public void start() {
      values.clear();
    }

    @Override
    public void end() {
      LogicalTypeAnnotation meaning = type.getLogicalTypeAnnotation();
      boolean wraps =
          type.getFieldCount() == 1 && type.getType(0).isRepetition(Type.Repetition.REPEATED);
      if (wraps && meaning instanceof LogicalTypeAnnotation.ListLogicalTypeAnnotation) {
        target.accept(values.values().stream().map(this::element).toList());
        return;
      }
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      if (wraps && meaning != null && !type.getType(0).isPrimitive()) {
        for (Object entry : values.values()) {
          Iterator<?> pair = ((Map<?, ?>) entry).values().iterator();
          map.put(String.valueOf(pair.next()), pair.hasNext() ? pair.next() : null);
        }
      } else {
        type.getFields()
            .forEach(
                member -> map.put(member.getName(), valueOf(member, values.get(member.getName()))));
      }
      target.accept(map);
    }

    /**
     * Parquet's rules for older lists: a repeated group of one field only wraps it, unless it is
     * named as a tuple.
     */
    private @Nullable Object element(@Nullable Object repeated) {
      String name = type.getFieldName(0);
      return repeated instanceof Map<?, ?> map
              && map.size() == 1
              && !name.equals("array")
              && !name.endsWith("_tuple")
          ? map.values().iterator().next()
          : repeated;
    }
  }

  /** A field's value, from those that one record had for it. */
  static @Nullable Object valueOf(Type field, List<@Nullable Object> seen) {
    if (seen.isEmpty()) {
      return null;
    }
    return field.isRepetition(Type.Repetition.REPEATED) ? new ArrayList<>(seen) : seen.get(0);
  }
}
