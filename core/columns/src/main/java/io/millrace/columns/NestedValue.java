package io.millrace.columns;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Any JSON value as one dictionary entry. A string is its own bytes. Anything else is a byte that
 * UTF-8 never uses, and then JSON.
 */
public final class NestedValue {
  /** The most that {@link #encode(long, byte[])} and its twin for doubles write. */
  public static final int NUMBER_BYTES = 32;

  static final byte MARKER = (byte) 0xFD;
  private static final long EXACT_IN_DOUBLE = 1L << 53;

  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .addModule(ExactIntegers.reading())
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
          .build();
  private static final ObjectWriter SORTING =
      MAPPER.writer(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

  /** What an entry holds. Like Druid, this takes a boolean for a long. */
  public enum Shape {
    STRING,
    LONG,
    DOUBLE,
    CONTAINER
  }

  private NestedValue() {}

  /** With sorted keys, objects that are equal have equal bytes, and so roll up. */
  public static byte[] encode(Object value, boolean sortKeys) {
    if (value instanceof String text) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(MARKER);
    try {
      (sortKeys ? SORTING : MAPPER.writer()).writeValue(out, value);
    } catch (IOException e) {
      throw new IllegalArgumentException("not a JSON value", e);
    }
    return out.toByteArray();
  }

  /** Returns the length of the entry. */
  public static int encode(long value, byte[] entry) {
    entry[0] = MARKER;
    return NumberOutput.outputLong(value, entry, 1);
  }

  /** Returns the length of the entry. */
  public static int encode(double value, byte[] entry) {
    byte[] digits = NumberOutput.toString(value, true).getBytes(ISO_8859_1);
    entry[0] = MARKER;
    System.arraycopy(digits, 0, entry, 1, digits.length);
    return 1 + digits.length;
  }

  /** A string, long, double, boolean, list or map. */
  public static Object decode(byte[] bytes, int start, int length) {
    if (length == 0 || bytes[start] != MARKER) {
      return new String(bytes, start, length, UTF_8);
    }
    try {
      return MAPPER.readValue(bytes, start + 1, length - 1, Object.class);
    } catch (IOException e) {
      throw new IllegalArgumentException("a nested value is damaged", e);
    }
  }

  public static @Nullable Object fromJson(String json) {
    try {
      return MAPPER.readValue(json, Object.class);
    } catch (IOException e) {
      return json;
    }
  }

  /** The same ids, with each value as JSON text. */
  public static Texts asJson(Texts texts) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int[] starts = new int[texts.size()];
    int[] lengths = new int[texts.size()];
    for (int id = 1; id < starts.length; id++) {
      starts[id] = bytes.size();
      if (shape(texts, id) == Shape.STRING) {
        bytes.writeBytes(Json.write(requireNonNull(texts.value(id))));
      } else {
        bytes.write(texts.bytes(), texts.starts()[id] + 1, texts.lengths()[id] - 1);
      }
      lengths[id] = bytes.size() - starts[id];
    }
    return new Texts(bytes.toByteArray(), starts, lengths);
  }

  /** For each id of a column of longs or of doubles, what a {@link NumberColumn} would hold. */
  public static long[] numberBits(Texts texts, boolean floating) {
    long[] bits = new long[texts.size()];
    for (int id = 1; id < bits.length; id++) {
      bits[id] = floating ? Double.doubleToLongBits(doubleValue(texts, id)) : longValue(texts, id);
    }
    return bits;
  }

  public static NumberColumn asNumbers(TextColumn column, boolean floating) {
    long[] bits = numberBits(column.texts(), floating);
    BitSet nulls = new BitSet();
    IntStream.range(0, column.ids().length)
        .filter(row -> column.ids()[row] == Texts.NULL)
        .forEach(nulls::set);
    return new NumberColumn(Arrays.stream(column.ids()).mapToLong(id -> bits[id]).toArray(), nulls);
  }

  public static Set<Shape> shapes(Texts texts) {
    Set<Shape> shapes = EnumSet.noneOf(Shape.class);
    for (int id = 1; id < texts.size(); id++) {
      shapes.add(shape(texts, id));
    }
    return shapes;
  }

  private static long longValue(Texts texts, int id) {
    return switch (texts.bytes()[texts.starts()[id] + 1]) {
      case 't' -> 1;
      case 'f' -> 0;
      default ->
          Long.parseLong(
              new String(
                  texts.bytes(), texts.starts()[id] + 1, texts.lengths()[id] - 1, ISO_8859_1));
    };
  }

  private static double doubleValue(Texts texts, int id) {
    return JavaDoubleParser.parseDouble(
        texts.bytes(), texts.starts()[id] + 1, texts.lengths()[id] - 1);
  }

  /** Whether a double can hold the long that an entry holds. */
  public static boolean fitsDouble(Texts texts, int id) {
    long whole = longValue(texts, id);
    return whole <= EXACT_IN_DOUBLE && whole >= -EXACT_IN_DOUBLE;
  }

  /** A column of longs and doubles is one of doubles, in which 2 and 2.0 roll up together. */
  public static TextColumn withOneNumberType(TextColumn column) {
    Texts texts = column.texts();
    if (!shapes(texts).equals(EnumSet.of(Shape.LONG, Shape.DOUBLE))) {
      return column;
    }
    TextDictionary doubles = new TextDictionary();
    int[] newIds = new int[texts.size()];
    byte[] entry = new byte[NUMBER_BYTES];
    for (int id = 1; id < newIds.length; id++) {
      if (shape(texts, id) == Shape.DOUBLE) {
        newIds[id] = doubles.intern(texts.bytes(), texts.starts()[id], texts.lengths()[id]);
        continue;
      }
      if (!fitsDouble(texts, id)) {
        return column;
      }
      newIds[id] = doubles.intern(entry, 0, encode((double) longValue(texts, id), entry));
    }
    return new TextColumn(
        doubles.texts(), Arrays.stream(column.ids()).map(id -> newIds[id]).toArray());
  }

  public static Shape shape(Texts texts, int id) {
    byte[] bytes = texts.bytes();
    int start = texts.starts()[id];
    if (texts.lengths()[id] == 0 || bytes[start] != MARKER) {
      return Shape.STRING;
    }
    if (bytes[start + 1] == '[' || bytes[start + 1] == '{') {
      return Shape.CONTAINER;
    }
    for (int at = start + 1; at < start + texts.lengths()[id]; at++) {
      // Every double has a point, but for NaN and Infinity.
      if (bytes[at] == '.' || bytes[at] == 'N' || bytes[at] == 'I') {
        return Shape.DOUBLE;
      }
    }
    return Shape.LONG;
  }
}
