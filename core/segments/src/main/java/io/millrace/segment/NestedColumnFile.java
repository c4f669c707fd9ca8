package io.millrace.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.primitives.Ints;
import io.millrace.columns.Dimension;
import io.millrace.columns.NestedValue;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.columns.ValueType;
import io.millrace.druid.DruidColumn;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * An auto or json column. One of strings, longs or doubles alone is written here, since schema
 * discovery makes every column one of these. The others are left to Druid's serializers.
 */
final class NestedColumnFile {
  private static final byte VERSION = 0;
  private static final byte SORTED_WITH_NULL = 3;

  private NestedColumnFile() {}

  /** The column's dictionary must be sorted. */
  static ColumnFile of(Dimension dimension, TextColumn column) {
    Set<NestedValue.Shape> shapes = NestedValue.shapes(column.texts());
    String type = dimension.castTo();
    if (type == null) {
      type =
          shapes.size() > 1
              ? ""
              : shapes.stream().findFirst().orElse(NestedValue.Shape.STRING).name();
    }
    Texts texts = column.texts();
    return switch (type) {
      case "STRING" ->
          scalars(
              dimension,
              type,
              column.ids(),
              texts.size(),
              Map.of("__stringDictionary", IndexedValues.of(texts, 0)));
      case "LONG", "DOUBLE" -> numbers(dimension, ValueType.valueOf(type), column);
      default -> ColumnFile.of(DruidColumn.nested(dimension, column));
    };
  }

  private static ColumnFile numbers(Dimension dimension, ValueType type, TextColumn column) {
    // The bits of negative doubles fall as their values rise. Flipping them twice restores them.
    long flipIfNegative = type.isFloating() ? Long.MAX_VALUE : 0;
    LongUnaryOperator flip = bits -> bits ^ (bits >> 63 & flipIfNegative);
    long[] bits = NestedValue.numberBits(column.texts(), type.isFloating());
    long[] sorted = Arrays.stream(bits).skip(1).map(flip).sorted().toArray();
    long[] distinct =
        IntStream.range(0, sorted.length)
            .filter(i -> i == 0 || sorted[i] != sorted[i - 1])
            .mapToLong(i -> sorted[i])
            .toArray();
    int[] ranks = new int[bits.length];
    Arrays.setAll(
        ranks,
        id -> id == Texts.NULL ? 0 : 1 + Arrays.binarySearch(distinct, flip.applyAsLong(bits[id])));

    ByteBuffer dictionary =
        ByteBuffer.allocate(2 + Integer.BYTES + Long.BYTES * distinct.length)
            .order(ByteOrder.LITTLE_ENDIAN);
    dictionary.put(VERSION).put(SORTED_WITH_NULL).putInt(distinct.length);
    Arrays.stream(distinct).map(flip).forEach(dictionary::putLong);
    String prefix = "__" + Ascii.toLowerCase(type.name());
    return scalars(
        dimension,
        type.name(),
        Arrays.stream(column.ids()).map(id -> ranks[id]).toArray(),
        1 + distinct.length,
        Map.of(
            prefix + "Dictionary", SegmentPart.of(dictionary.array()),
            prefix + "Column",
                CompressedValues.longs(
                    Arrays.stream(column.ids()).mapToLong(id -> bits[id]).toArray(), type)));
  }

  private static ColumnFile scalars(
      Dimension dimension,
      String type,
      int[] ids,
      int cardinality,
      Map<String, SegmentPart> ofType) {
    Map<String, SegmentPart> extras = new TreeMap<>();
    String prefix = dimension.name() + ".";
    ofType.forEach((name, part) -> extras.put(prefix + name, part));
    extras.put(prefix + "__encodedColumn", CompressedValues.ids(ids, cardinality));
    extras.put(prefix + "__valueIndexes", Bitmaps.index(ids, cardinality));
    String descriptor =
        """
        {"valueType":"COMPLEX","hasMultipleValues":false,"parts":[{"type":"nestedCommonFormat",\
        "logicalType":"%s","hasNulls":%b,"isVariantType":false,"enforceLogicalType":%b,\
        "byteOrder":"LITTLE_ENDIAN","bitmapSerdeFactory":%s}]}"""
            .formatted(
                type,
                Ints.contains(ids, Texts.NULL),
                dimension.castTo() != null,
                ColumnFile.BITMAP_TYPE);
    byte[] name = dimension.name().getBytes(UTF_8);
    SegmentPart data =
        SegmentPart.concat(
            SegmentPart.of(VERSION), variableLength(name.length), SegmentPart.of(name));
    StoredType stored =
        cardinality == 1 && dimension.castTo() == null
            ? StoredType.NONE
            : StoredType.of(ValueType.valueOf(type));
    return new ColumnFile(descriptor.getBytes(UTF_8), data, extras, type.equals("STRING"), stored);
  }

  /** Seven bits to a byte, the lowest first, with the top bit set in the last byte only. */
  private static SegmentPart variableLength(int value) {
    return value < 0x80
        ? SegmentPart.of((byte) (value | 0x80))
        : SegmentPart.concat(SegmentPart.of((byte) (value & 0x7F)), variableLength(value >>> 7));
  }
}
