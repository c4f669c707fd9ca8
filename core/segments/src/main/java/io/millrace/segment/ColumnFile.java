package io.millrace.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import io.millrace.columns.Column;
import io.millrace.columns.Metric;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.columns.ValueType;
import io.millrace.druid.DruidColumn;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One column as a segment stores it.
 *
 * @param descriptor the JSON that tells a reader what the data is
 * @param extras further parts of the segment, by name
 * @param inDruidsOrder whether Druid would have sorted the column's values as Millrace did
 */
record ColumnFile(
    byte[] descriptor,
    SegmentPart data,
    Map<String, SegmentPart> extras,
    boolean inDruidsOrder,
    StoredType type) {
  static final String BITMAP_TYPE = "{\"type\":\"roaring\"}";

  private static final byte COMPRESSED_STRINGS = 2;
  private static final byte MULTI_VALUE_IDS = 3;
  private static final int FLAG_MULTI_VALUE = 2;
  private static final int FLAG_NO_BITMAPS = 4;

  /** A text column's dictionary must be sorted. */
  static ColumnFile of(Schema schema, int index, Column column) {
    return switch (schema.type(index)) {
      case LONG, FLOAT, DOUBLE -> numbers((NumberColumn) column, schema.type(index));
      case STRING -> strings((TextColumn) column, schema.dimension(index).indexed());
      case SPATIAL -> points((TextColumn) column);
      case NESTED -> NestedColumnFile.of(schema.dimension(index), (TextColumn) column);
      case STATE -> states(schema.metric(index), (StateColumn) column);
    };
  }

  static ColumnFile of(StoredColumn.Serialized column) {
    return new ColumnFile(
        column.descriptor(),
        SegmentPart.of(column.data()),
        Maps.transformValues(column.extras(), SegmentPart::of),
        false,
        column.type());
  }

  SegmentPart bytes() {
    return SegmentPart.concat(SegmentPart.sized(SegmentPart.of(descriptor)), data);
  }

  private static ColumnFile states(Metric metric, StateColumn column) {
    StoredColumn stored = metric.states().store(metric.name(), column);
    if (stored instanceof StoredColumn.Sketches sketches) {
      return sketches(sketches, column.rows());
    }
    return stored instanceof StoredColumn.Numbers numbers
        ? numbers(numbers.values(), numbers.type())
        : of((StoredColumn.Serialized) stored);
  }

  private static ColumnFile sketches(StoredColumn.Sketches column, int rows) {
    IndexedValues sketches = new IndexedValues();
    for (int row = 0; row < rows; row++) {
      byte[] sketch = column.rows().apply(row);
      sketches.add(sketch.length).put(sketch);
    }
    String descriptor =
        """
        {"valueType":"COMPLEX","hasMultipleValues":false,"parts":[{"type":"complex","typeName":"%s"}]}"""
            .formatted(column.columnType());
    return new ColumnFile(
        descriptor.getBytes(UTF_8), sketches.finish(), Map.of(), false, StoredType.SKETCH);
  }

  private static ColumnFile points(TextColumn column) {
    ColumnFile strings = strings(column, true);
    byte[] tree = DruidColumn.spatialIndex(column);
    return tree.length == 0
        ? strings
        : new ColumnFile(
            strings.descriptor,
            SegmentPart.concat(strings.data, SegmentPart.sized(SegmentPart.of(tree))),
            Map.of(),
            true,
            StoredType.TEXT);
  }

  private static ColumnFile numbers(NumberColumn column, ValueType type) {
    SegmentPart values =
        type == ValueType.FLOAT
            ? CompressedValues.ints(floatBits(column.values()))
            : CompressedValues.longs(column.values(), type);
    SegmentPart nulls =
        column.nulls().isEmpty() ? SegmentPart.of() : SegmentPart.sized(Bitmaps.of(column.nulls()));
    String encoding = Ascii.toLowerCase(type.name()) + "V2";
    return described(type, encoding, false, SegmentPart.concat(SegmentPart.sized(values), nulls));
  }

  private static ColumnFile strings(TextColumn column, boolean indexed) {
    Texts texts = column.texts();
    // Lists sort after every string.
    if (!texts.isMultiValue(texts.size() - 1)) {
      return strings(column, null, indexed);
    }
    MultiValueStrings elements = MultiValueStrings.of(column);
    return strings(elements.values().sorted(), elements.offsets(), indexed);
  }

  /** With offsets, row {@code r} has the ids from {@code offsets[r]} to {@code offsets[r + 1]}. */
  private static ColumnFile strings(TextColumn column, int @Nullable [] offsets, boolean indexed) {
    // Druid's dictionary has null only if some row does.
    int firstId = Ints.contains(column.ids(), Texts.NULL) ? 0 : 1;
    int[] ids = column.ids().clone();
    for (int at = 0; at < ids.length; at++) {
      ids[at] -= firstId;
    }
    int cardinality = column.texts().size() - firstId;
    SegmentPart values = CompressedValues.ids(ids, cardinality - 1);
    if (offsets != null) {
      values =
          SegmentPart.concat(
              SegmentPart.of(MULTI_VALUE_IDS), CompressedValues.ints(offsets), values);
    }
    int flags = (offsets == null ? 0 : FLAG_MULTI_VALUE) | (indexed ? 0 : FLAG_NO_BITMAPS);
    SegmentPart data =
        SegmentPart.concat(
            SegmentPart.of(COMPRESSED_STRINGS),
            SegmentPart.ofInts(flags),
            IndexedValues.of(column.texts(), firstId),
            values,
            indexed ? index(ids, cardinality, offsets) : SegmentPart.of());
    return described(ValueType.STRING, "stringDictionary", offsets != null, data);
  }

  static SegmentPart index(int[] ids, int cardinality, int @Nullable [] offsets) {
    if (offsets == null) {
      return Bitmaps.index(ids, cardinality);
    }
    int[] rows = new int[offsets[offsets.length - 1]];
    for (int row = 0; row + 1 < offsets.length; row++) {
      Arrays.fill(rows, offsets[row], offsets[row + 1], row);
    }
    return Bitmaps.index(ids, cardinality, at -> rows[at]);
  }

  private static int[] floatBits(long[] doubleBits) {
    int[] bits = new int[doubleBits.length];
    Arrays.setAll(
        bits, row -> Float.floatToIntBits((float) Double.longBitsToDouble(doubleBits[row])));
    return bits;
  }

  private static ColumnFile described(
      ValueType type, String encoding, boolean multiValued, SegmentPart data) {
    String descriptor =
        """
        {"valueType":"%s","hasMultipleValues":%b,"parts":[\
        {"type":"%s","byteOrder":"LITTLE_ENDIAN","bitmapSerdeFactory":%s}]}"""
            .formatted(type, multiValued, encoding, BITMAP_TYPE);
    return new ColumnFile(
        descriptor.getBytes(UTF_8),
        data,
        Map.of(),
        !multiValued,
        multiValued ? StoredType.TEXTS : StoredType.of(type));
  }
}
