package io.millrace.format.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import io.millrace.event.TemporalValue;
import io.millrace.format.TimeUnits;
import io.millrace.pipeline.Pipeline;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/** Reads Avro values from a range of bytes. No length or count in them is trusted. */
final class AvroValues {
  /** From 1973 to 2286, the formats {@code auto} and {@code millis} read a number as it is. */
  private static final long PLAIN_MILLIS_FROM = 100_000_000_000L;

  private static final long PLAIN_MILLIS_TO = 10_000_000_000_000L;

  private final AvroFormat format;
  private final TimeUnits units;
  private final boolean timeTakesMillis;
  private final byte[] input;
  private final int maxDepth;
  private final Field text = new Field("");
  private BinaryDecoder in;
  private int end;

  /** An element may take no bytes at all, so their number has a limit of its own. */
  private long elementsLeft;

  AvroValues(Pipeline pipeline, AvroFormat format, byte[] input) {
    this.format = format;
    this.input = input;
    maxDepth = pipeline.tuning().limits().depth();
    units = TimeUnits.of(pipeline);
    timeTakesMillis =
        pipeline
            .time()
            .filter(time -> Set.of("auto", "millis").contains(time.format()))
            .isPresent();
    in = DecoderFactory.get().binaryDecoder(input, 0, 0, null);
  }

  void aim(int from, int to) {
    in = DecoderFactory.get().binaryDecoder(input, from, to - from, in);
    end = to;
    elementsLeft = 1_000L + to - from;
  }

  int remaining() throws IOException {
    return in.inputStream().available();
  }

  /** The type itself, or the branch of a union that the input names. */
  Schema resolve(Schema type) throws IOException {
    return type.isUnion() ? type.getTypes().get(in.readIndex()) : type;
  }

  /** Whether paths see the values of a type under the name of their branch. */
  boolean isKeyed(Schema type) {
    return format.unionsByType()
        && type.isUnion()
        && type.getTypes().size() > (type.isNullable() ? 2 : 1);
  }

  static Map<String, @Nullable Object> keyed(Schema branch, @Nullable Object value) {
    return Collections.singletonMap(branch.getName(), value);
  }

  /** Reads a value that is not a union. The usual ones make no objects. */
  void read(Schema type, Field field, int depth) throws IOException {
    switch (type.getType()) {
      case STRING -> {
        int length = in.readInt();
        field.setText(input, take(length), length);
        field.requireUtf8();
      }
      case INT, LONG -> whole(type.getLogicalType(), in.readLong(), field);
      case DOUBLE -> field.setDouble(in.readDouble());
      case NULL -> field.setNull();
      case FLOAT -> field.set(in.readFloat());
      case BOOLEAN -> field.set(in.readBoolean());
      case ENUM -> field.set(type.getEnumSymbols().get(in.readEnum()));
      case BYTES -> field.set(binary(type, in.readInt()));
      case FIXED -> field.set(binary(type, type.getFixedSize()));
      default -> field.set(container(type, depth + 1));
    }
  }

  private void whole(@Nullable LogicalType meaning, long value, Field field) {
    if (meaning == null) {
      field.setLong(value);
      return;
    }
    switch (meaning.getName()) {
      case "date" -> time(value, TimeUnit.DAYS, field);
      case "timestamp-millis", "local-timestamp-millis" ->
          time(value, TimeUnit.MILLISECONDS, field);
      case "timestamp-micros", "local-timestamp-micros" ->
          time(value, TimeUnit.MICROSECONDS, field);
      case "timestamp-nanos", "local-timestamp-nanos" -> time(value, TimeUnit.NANOSECONDS, field);
      case "time-micros" -> field.setLong(TimeUnits.millis(value, TimeUnit.MICROSECONDS));
      default -> field.setLong(value);
    }
  }

  /**
   * The event's time is a {@link TemporalValue} wherever its format might misread the bare number.
   */
  private void time(long value, TimeUnit unit, Field field) {
    long number = units.number(value, unit);
    if ((timeTakesMillis && number >= PLAIN_MILLIS_FROM && number < PLAIN_MILLIS_TO)
        || !field.name().equals(units.timeField())) {
      field.setLong(number);
    } else {
      field.set(new TemporalValue(number, 0));
    }
  }

  private Object container(Schema type, int depth) throws IOException {
    if (depth > maxDepth) {
      throw BadEventException.tooDeep(maxDepth);
    }
    if (type.getType() == Schema.Type.ARRAY) {
      List<@Nullable Object> list = new ArrayList<>();
      for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
        for (long i = spend(count); i > 0; i--) {
          list.add(value(type.getElementType(), depth));
        }
      }
      return list;
    }
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    if (type.getType() == Schema.Type.RECORD) {
      for (Schema.Field member : type.getFields()) {
        map.put(member.name(), value(member.schema(), depth));
      }
      return map;
    }
    for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
      for (long i = spend(count); i > 0; i--) {
        int length = in.readInt();
        map.put(new String(input, take(length), length, UTF_8), value(type.getValueType(), depth));
      }
    }
    return map;
  }

  private @Nullable Object value(Schema type, int depth) throws IOException {
    Schema branch = resolve(type);
    read(branch, text, depth);
    return isKeyed(type) && text.value() != null ? keyed(branch, text.value()) : text.value();
  }

  /** Druid takes a decimal or a UUID for any other bytes, which loses its meaning. */
  private Object binary(Schema type, int length) throws IOException {
    if (type.getLogicalType() instanceof LogicalTypes.BigDecimal) {
      return bigDecimal(length);
    }
    int start = take(length);
    if (type.getLogicalType() instanceof LogicalTypes.Uuid) {
      ByteBuffer halves = ByteBuffer.wrap(input, start, length);
      return new UUID(halves.getLong(), halves.getLong()).toString();
    }
    if (type.getLogicalType() instanceof LogicalTypes.Decimal decimal && length <= Byte.MAX_VALUE) {
      return new BigDecimal(
          length == 0 ? BigInteger.ZERO : new BigInteger(input, start, length), decimal.getScale());
    }
    return format.binaryAsString()
        ? new String(input, start, length, UTF_8)
        : Arrays.copyOfRange(input, start, start + length);
  }

  /** Its bytes hold the digits, as bytes again, and then the scale. */
  private BigDecimal bigDecimal(int length) throws IOException {
    int rest = remaining() - length;
    int digits = in.readInt();
    int start = take(digits);
    int scale = in.readInt();
    if (digits == 0
        || digits > Byte.MAX_VALUE
        || Math.abs((long) scale) > 1_000
        || remaining() != rest) {
      throw new EOFException();
    }
    return new BigDecimal(new BigInteger(input, start, digits), scale);
  }

  /** Passes over some bytes, and returns where they start. */
  private int take(int length) throws IOException {
    int remaining = remaining();
    if (length < 0 || length > remaining) {
      throw new EOFException();
    }
    in.skipFixed(length);
    return end - remaining;
  }

  private long spend(long elements) throws EOFException {
    elementsLeft -= elements;
    if (elementsLeft < 0) {
      throw new EOFException();
    }
    return elements;
  }
}
