package io.millrace.druid.reader;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Column;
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
import java.util.function.Supplier;
import org.apache.druid.segment.DimensionDictionarySelector;
import org.apache.druid.segment.DimensionSelector;
import org.apache.druid.segment.data.IndexedInts;
import org.apache.druid.segment.nested.StructuredData;
import org.apache.druid.segment.vector.VectorValueSelector;
import org.jspecify.annotations.Nullable;

/** Collects one column of a block from the batches of a segment. */
abstract class ColumnCopier implements Batches.Copier {
  /** How many the block has so far. */
  int rows;

  static ColumnCopier addTo(Batches batches, Schema schema, int index, int blockRows) {
    String name = schema.name(index);
    ValueType type = schema.type(index);
    Batches.View source = type.isNumber() ? batches.numbers(name) : batches.view(name);
    ColumnCopier copier;
    if (type.isNumber()) {
      copier = new Numbers(((Batches.Numbers) source).values(), type, blockRows);
    } else if (type == ValueType.STATE) {
      copier = new Aggregates(Cells.of(source), schema.metric(index).states());
    } else if (type == ValueType.NESTED && !(source instanceof Batches.Strings)) {
      copier = new Nested(Cells.of(source), schema.rollup(), blockRows);
    } else {
      copier = new Strings(source, blockRows);
    }
    batches.add(source, copier);
    return copier;
  }

  /** The column so far. The next row starts another. */
  final Column take() {
    Column column = build();
    rows = 0;
    return column;
  }

  abstract Column build();

  /** Longs, floats and doubles. */
  private static final class Numbers extends ColumnCopier {
    private final VectorValueSelector source;
    private final boolean floating;
    private final NumberColumn.Builder values;

    Numbers(VectorValueSelector source, ValueType type, int blockRows) {
      this.source = source;
      floating = type.isFloating();
      values = new NumberColumn.Builder(blockRows);
    }

    @Override
    public void copy(int from, int to) {
      boolean[] nulls = source.getNullVector();
      long[] longs = floating ? null : source.getLongVector();
      double[] doubles = floating ? source.getDoubleVector() : new double[0];
      for (int row = from; row < to; row++, rows++) {
        if (nulls != null && nulls[row]) {
          values.setNull(rows);
        } else {
          values.set(rows, longs != null ? longs[row] : Double.doubleToLongBits(doubles[row]));
        }
      }
    }

    @Override
    Column build() {
      return values.build(rows);
    }
  }

  /** Strings and lists of them. Each distinct string of a block is looked up once. */
  private static final class Strings extends ColumnCopier {
    private final Batches.View source;
    private final int[] ids;
    private final Int2IntOpenHashMap known = new Int2IntOpenHashMap();
    private TextDictionary dictionary = new TextDictionary();

    Strings(Batches.View source, int blockRows) {
      this.source = source;
      ids = new int[blockRows];
      known.defaultReturnValue(-1);
    }

    @Override
    public void copy(int from, int to) {
      if (source instanceof Batches.Strings strings) {
        int[] stored = strings.ids().getRowVector();
        for (int row = from; row < to; row++) {
          ids[rows++] = idOf(strings.ids(), stored[row]);
        }
      } else {
        ids[rows++] = idOfList((DimensionSelector) ((Batches.Other) source).ofRow());
      }
    }

    @Override
    Column build() {
      TextColumn column = new TextColumn(dictionary.texts(), Arrays.copyOf(ids, rows));
      dictionary = new TextDictionary();
      known.clear();
      return column;
    }

    private int idOf(DimensionDictionarySelector entries, int stored) {
      int id = known.get(stored);
      if (id < 0) {
        byte[] text = Batches.utf8(entries, stored);
        id = text == null ? Texts.NULL : intern(text);
        known.put(stored, id);
      }
      return id;
    }

    private int idOfList(DimensionSelector lists) {
      IndexedInts stored = lists.getRow();
      if (stored.size() == 1) {
        return idOf(lists, stored.get(0));
      }
      List<@Nullable String> elements = new ArrayList<>();
      stored.forEach(id -> elements.add(lists.lookupName(id)));
      return elements.isEmpty() ? Texts.NULL : intern(MultiValue.encode(elements));
    }

    private int intern(byte[] entry) {
      return dictionary.intern(entry, 0, entry.length);
    }
  }

  /** Copies values one by one, as Druid's objects. */
  private abstract static class OfObjects extends ColumnCopier {
    private final Supplier<Cells> source;

    OfObjects(Supplier<Cells> source) {
      this.source = source;
    }

    @Override
    public final void copy(int from, int to) {
      Cells cells = source.get();
      for (int row = from; row < to; row++) {
        set(rows++, cells.at(row));
      }
    }

    abstract void set(int row, @Nullable Object value);
  }

  /** Any JSON values. */
  private static final class Nested extends OfObjects {
    private final boolean sortKeys;
    private final byte[] number = new byte[NestedValue.NUMBER_BYTES];
    private TextColumn.Builder values;

    Nested(Supplier<Cells> source, boolean sortKeys, int blockRows) {
      super(source);
      this.sortKeys = sortKeys;
      values = new TextColumn.Builder(blockRows);
    }

    @Override
    void set(int row, @Nullable Object stored) {
      Object value = StructuredData.unwrap(stored);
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
    Column build() {
      TextColumn column = values.build(rows);
      values = new TextColumn.Builder(rows);
      return column;
    }
  }

  /** Sketches, firsts and lasts, and the results of expression aggregators. */
  private static final class Aggregates extends OfObjects {
    private final Aggregate aggregate;
    private StateColumn.Builder states = new StateColumn.Builder();

    Aggregates(Supplier<Cells> source, Aggregate aggregate) {
      super(source);
      this.aggregate = aggregate;
    }

    @Override
    void set(int row, @Nullable Object value) {
      aggregate.addStored(states.startRow(row), value);
    }

    @Override
    Column build() {
      StateColumn column = states.build(rows);
      states = new StateColumn.Builder();
      return column;
    }
  }
}
