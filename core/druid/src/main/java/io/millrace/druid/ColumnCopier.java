package io.millrace.druid;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Column;
import io.millrace.columns.Items;
import io.millrace.columns.MultiValue;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.TextColumn;
import io.millrace.columns.TextDictionary;
import io.millrace.columns.Texts;
import io.millrace.columns.ValueType;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.druid.collections.SerializablePair;
import org.apache.druid.hll.HyperLogLogCollector;
import org.apache.druid.query.dimension.DefaultDimensionSpec;
import org.apache.druid.segment.ColumnSelectorFactory;
import org.apache.druid.segment.ColumnValueSelector;
import org.apache.druid.segment.DimensionSelector;
import org.apache.druid.segment.column.ColumnCapabilities;
import org.apache.druid.segment.column.ColumnType;
import org.apache.druid.segment.data.IndexedInts;
import org.apache.druid.segment.nested.StructuredData;
import org.jspecify.annotations.Nullable;

/** Copies one column from the row that a cursor is on. */
sealed interface ColumnCopier {
  /** Rows count from 0 in each block. */
  void copy(int row);

  /** The column so far. The next row starts another. */
  Column take(int rows);

  static ColumnCopier of(ColumnSelectorFactory columns, Schema schema, int index, int blockRows) {
    String name = schema.name(index);
    ValueType type = schema.type(index);
    if (type.isNumber()) {
      return new Numbers(columns.makeColumnValueSelector(name), type, blockRows);
    }
    if (type == ValueType.STATE) {
      return new Aggregates(
          columns.makeColumnValueSelector(name), requireNonNull(schema.metric(index).aggregate()));
    }
    ColumnCapabilities can = columns.getColumnCapabilities(name);
    boolean strings =
        type != ValueType.NESTED
            || (can != null
                && can.toColumnType().equals(ColumnType.STRING)
                && can.isDictionaryEncoded().isTrue());
    return strings
        ? new Strings(columns.makeDimensionSelector(DefaultDimensionSpec.of(name)), blockRows)
        : new Nested(columns.makeColumnValueSelector(name), schema.rollup(), blockRows);
  }

  /** Longs, floats and doubles. */
  final class Numbers implements ColumnCopier {
    private final ColumnValueSelector<?> source;
    private final boolean floating;
    private final NumberColumn.Builder values;

    Numbers(ColumnValueSelector<?> source, ValueType type, int blockRows) {
      this.source = source;
      floating = type.isFloating();
      values = new NumberColumn.Builder(blockRows);
    }

    @Override
    public void copy(int row) {
      if (source.isNull()) {
        values.setNull(row);
      } else {
        values.set(row, floating ? Double.doubleToLongBits(source.getDouble()) : source.getLong());
      }
    }

    @Override
    public Column take(int rows) {
      return values.build(rows);
    }
  }

  /** Strings and lists of them. Each distinct string of a block is looked up once. */
  final class Strings implements ColumnCopier {
    private final DimensionSelector source;
    private final int[] ids;
    private final Int2IntOpenHashMap known = new Int2IntOpenHashMap();
    private TextDictionary dictionary = new TextDictionary();

    Strings(DimensionSelector source, int blockRows) {
      this.source = source;
      ids = new int[blockRows];
      known.defaultReturnValue(-1);
    }

    @Override
    public void copy(int row) {
      IndexedInts stored = source.getRow();
      if (stored.size() == 1) {
        int id = known.get(stored.get(0));
        if (id < 0) {
          byte[] text = Batches.utf8(source, stored.get(0));
          id = text == null ? Texts.NULL : intern(text);
          known.put(stored.get(0), id);
        }
        ids[row] = id;
        return;
      }
      List<@Nullable String> elements = new ArrayList<>();
      stored.forEach(id -> elements.add(source.lookupName(id)));
      ids[row] = elements.isEmpty() ? Texts.NULL : intern(MultiValue.encode(elements));
    }

    @Override
    public Column take(int rows) {
      TextColumn column = new TextColumn(dictionary.texts(), Arrays.copyOf(ids, rows));
      dictionary = new TextDictionary();
      known.clear();
      return column;
    }

    private int intern(byte[] entry) {
      return dictionary.intern(entry, 0, entry.length);
    }
  }

  /** Any JSON values. */
  final class Nested implements ColumnCopier {
    private final ColumnValueSelector<?> source;
    private final boolean sortKeys;
    private final byte[] number = new byte[NestedValue.NUMBER_BYTES];
    private TextColumn.Builder values;

    Nested(ColumnValueSelector<?> source, boolean sortKeys, int blockRows) {
      this.source = source;
      this.sortKeys = sortKeys;
      values = new TextColumn.Builder(blockRows);
    }

    @Override
    public void copy(int row) {
      Object value = StructuredData.unwrap(source.getObject());
      if (value == null) {
        values.setNull(row);
      } else if (value instanceof Long whole) {
        values.set(row, number, 0, NestedValue.encode(whole, number));
      } else if (value instanceof Double fraction) {
        values.set(row, number, 0, NestedValue.encode(fraction, number));
      } else {
        byte[] entry = NestedValue.encode(value, sortKeys);
        values.set(row, entry, 0, entry.length);
      }
    }

    @Override
    public Column take(int rows) {
      TextColumn column = values.build(rows);
      values = new TextColumn.Builder(rows);
      return column;
    }
  }

  /** Sketches, firsts and lasts, and the results of expression aggregators. */
  final class Aggregates implements ColumnCopier {
    private final ColumnValueSelector<?> source;
    private final Aggregate aggregate;
    private StateColumn.Builder states = new StateColumn.Builder();

    Aggregates(ColumnValueSelector<?> source, Aggregate aggregate) {
      this.source = source;
      this.aggregate = aggregate;
    }

    @Override
    public void copy(int row) {
      states.startRow(row);
      Object value = source.getObject();
      if (aggregate instanceof Aggregate.Reduction) {
        Reducer.addResult(states, (Number) value);
      } else if (value instanceof SerializablePair<?, ?> pair) {
        Picks.addStored(states, (Long) pair.lhs, pair.rhs);
      } else if (value instanceof HyperLogLogCollector collector) {
        states.add(Items.Kind.PARTIAL, collector.toByteArray());
      } else if (value instanceof StoredSketch sketch) {
        if (sketch.bytes().length > 0) {
          states.add(Items.Kind.PARTIAL, sketch.bytes());
        }
      } else if (value != null) {
        throw new IllegalArgumentException(
            "a column that should hold "
                + aggregate
                + " holds a "
                + value.getClass().getSimpleName());
      }
    }

    @Override
    public Column take(int rows) {
      StateColumn column = states.build(rows);
      states = new StateColumn.Builder();
      return column;
    }
  }
}
