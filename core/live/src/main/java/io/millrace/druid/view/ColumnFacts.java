package io.millrace.druid.view;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.StoredColumn;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import io.millrace.columns.TextDictionary;
import io.millrace.columns.Texts;
import io.millrace.columns.ValueType;
import io.millrace.segment.SegmentPieces;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnCapabilitiesImpl;
import org.jspecify.annotations.Nullable;

/**
 * What a column has held in all the blocks of a segment: nulls or none, and an example of each kind
 * of value. Writing just those tells how the segment's file will describe the column.
 */
final class ColumnFacts {
  /** It has no other dimension or metric. */
  private final Schema schema;

  private final int index;
  private final boolean hasNulls;
  private final Map<Integer, byte[]> examples;
  private final Supplier<Description> description = Suppliers.memoize(this::describe);

  private record Description(StoredType stored, ColumnCapabilities capabilities) {}

  private ColumnFacts(Schema schema, int index, boolean hasNulls, Map<Integer, byte[]> examples) {
    this.schema = schema;
    this.index = index;
    this.hasNulls = hasNulls;
    this.examples = examples;
  }

  /** Of a column that has held nothing yet. */
  static ColumnFacts of(Schema schema, int index) {
    boolean isMetric = index >= schema.firstMetric();
    Schema own =
        new Schema(
            isMetric || index == Schema.TIME ? List.of() : List.of(schema.dimension(index)),
            isMetric ? List.of(schema.metric(index)) : List.of(),
            schema.rollup(),
            schema.timing());
    return new ColumnFacts(own, Math.min(index, Schema.FIRST_DIMENSION), false, Map.of());
  }

  String name() {
    return schema.name(index);
  }

  ValueType type() {
    return schema.type(index);
  }

  /** Null for the time and for a metric. */
  @Nullable Dimension dimension() {
    return Iterables.getFirst(schema.dimensions(), null);
  }

  StoredType stored() {
    return description.get().stored();
  }

  ColumnCapabilities capabilities() {
    return description.get().capabilities();
  }

  /** Equal for all facts that have the same values stored in the same way. */
  Object form() {
    return List.of(name(), type() == ValueType.STRING ? Set.of() : examples.keySet());
  }

  /** Like all that follows, it is this same object if there is nothing to learn. */
  ColumnFacts withNulls() {
    return hasNulls ? this : new ColumnFacts(schema, index, true, examples);
  }

  ColumnFacts with(Rows block, int column) {
    if (type() == ValueType.STATE) {
      return this;
    }
    if (type().isNumber()) {
      return hasNulls || ((NumberColumn) block.column(column)).nulls().isEmpty()
          ? this
          : withNulls();
    }
    TextColumn values = (TextColumn) block.column(column);
    boolean[] used = new boolean[values.texts().size()];
    for (int id : values.ids()) {
      used[id] = true;
    }
    ColumnFacts known = used[Texts.NULL] ? withNulls() : this;
    for (int id = 1, last = -1; id < used.length; id++) {
      int kind = used[id] ? ValueKinds.of(values.texts(), id) : last;
      if (kind != last) {
        known = known.withExample(kind, values.texts(), id);
        last = kind;
      }
    }
    return known;
  }

  /** This column of some of the segment's rows. */
  Column in(Rows rows) {
    Schema own = rows.schema();
    Dimension dimension = dimension();
    if (dimension == null) {
      return rows.column(
          index == Schema.TIME
              ? index
              : own.firstMetric() + own.metrics().indexOf(schema.metric(index)));
    }
    int position = own.dimensions().indexOf(dimension);
    if (position >= 0) {
      return rows.column(Schema.FIRST_DIMENSION + position);
    }
    return type().isNumber()
        ? NumberColumn.allNull(rows.count())
        : TextColumn.allNull(rows.count());
  }

  /** Adds the examples to a dictionary, so that a few rows come out with the type of them all. */
  TextColumn widen(TextColumn column) {
    Texts texts = column.texts();
    TextDictionary dictionary = new TextDictionary();
    for (int id = 1; id < texts.size(); id++) {
      dictionary.intern(texts.bytes(), texts.starts()[id], texts.lengths()[id]);
    }
    examples.values().forEach(example -> dictionary.intern(example, 0, example.length));
    return NestedValue.withOneNumberType(new TextColumn(dictionary.texts(), column.ids()));
  }

  /** As the segment's file would hold some of the values. */
  StoredColumn.Serialized write(Column values) {
    return SegmentPieces.column(
        schema, index, values instanceof TextColumn text ? widen(text).sorted() : values);
  }

  private ColumnFacts withExample(int kind, Texts texts, int id) {
    if (examples.containsKey(kind)) {
      return this;
    }
    Map<Integer, byte[]> more = new TreeMap<>(examples);
    int start = texts.starts()[id];
    more.put(kind, Arrays.copyOfRange(texts.bytes(), start, start + texts.lengths()[id]));
    return new ColumnFacts(schema, index, hasNulls, more);
  }

  private Description describe() {
    StoredColumn.Serialized sample = write(sample());
    ColumnCapabilitiesImpl capabilities =
        ColumnCapabilitiesImpl.copyOf(WrittenView.read(sample).getCapabilities());
    // What a state comes to is not known until it is stored.
    return new Description(
        sample.type(), type() == ValueType.STATE ? capabilities.setHasNulls(true) : capabilities);
  }

  private Column sample() {
    if (type() == ValueType.STATE) {
      return new StateColumn.Builder().startRow(0).build(1);
    }
    if (type().isNumber()) {
      return hasNulls ? NumberColumn.allNull(1) : new NumberColumn(new long[1], new BitSet());
    }
    TextColumn.Builder texts = new TextColumn.Builder(1);
    int rows = 0;
    for (byte[] example : examples.values()) {
      texts.set(rows++, example, 0, example.length);
    }
    return texts.build(hasNulls ? rows + 1 : rows);
  }
}
