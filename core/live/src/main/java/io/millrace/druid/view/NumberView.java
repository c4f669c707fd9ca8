package io.millrace.druid.view;

import io.millrace.columns.Column;
import io.millrace.columns.NestedValue;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.StoredType;
import io.millrace.columns.TextColumn;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import org.apache.druid.collections.bitmap.ImmutableBitmap;
import org.apache.druid.segment.column.BaseColumn;
import org.apache.druid.segment.column.ColumnIndexSupplier;
import org.apache.druid.segment.column.DoublesColumn;
import org.apache.druid.segment.column.FloatsColumn;
import org.apache.druid.segment.column.LongsColumn;
import org.apache.druid.segment.data.ColumnarDoubles;
import org.apache.druid.segment.data.ColumnarFloats;
import org.apache.druid.segment.data.ColumnarLongs;
import org.apache.druid.segment.serde.NullValueIndexSupplier;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** Longs, floats or doubles, and the auto columns that hold only one of these. */
final class NumberView extends ColumnView {
  /** A float is kept as its own 32 bits. */
  private record Prepared(PackedNumbers values, Pages nulls) {}

  NumberView(Part part, ColumnFacts facts) {
    super(part, facts);
  }

  @Override
  public BaseColumn getColumn() {
    PackedNumbers values = prepared().values();
    return switch (facts.stored()) {
      case FLOAT -> FloatsColumn.create(new Floats(values), nulls());
      case DOUBLE -> DoublesColumn.create(new Doubles(values), nulls());
      default -> LongsColumn.create(new Longs(values), nulls());
    };
  }

  @Override
  public ColumnIndexSupplier getIndexSupplier() {
    return new NullValueIndexSupplier(nulls());
  }

  private ImmutableBitmap nulls() {
    return bitmap(prepared().nulls().all());
  }

  private Prepared prepared() {
    return part.prepared(facts.form(), preparing(facts));
  }

  private static Function<Part, Prepared> preparing(ColumnFacts facts) {
    return part -> part.build(facts, column -> prepare(part, facts, column));
  }

  private static Prepared prepare(Part part, ColumnFacts facts, Column column) {
    NumberColumn numbers =
        column instanceof TextColumn auto
            ? NestedValue.asNumbers(facts.widen(auto), facts.stored() == StoredType.DOUBLE)
            : (NumberColumn) column;
    long[] values = numbers.values();
    if (facts.stored() == StoredType.FLOAT) {
      values =
          Arrays.stream(values)
              .map(bits -> Float.floatToIntBits((float) Double.longBitsToDouble(bits)))
              .toArray();
    }
    RoaringBitmap nulls = BitSetUtil.bitmapOf(numbers.nulls());
    nulls.runOptimize();
    ByteBuffer serialized = ByteBuffer.allocate(nulls.serializedSizeInBytes());
    nulls.serialize(serialized);
    return new Prepared(new PackedNumbers(part, values), new Pages(part, serialized.flip()));
  }

  /** Each cursor has its own. */
  abstract static class Reader {
    final PackedNumbers values;
    private long[] bits = new long[0];

    Reader(PackedNumbers values) {
      this.values = values;
    }

    public final int size() {
      return values.size();
    }

    public final void close() {}

    final long[] bits(int start, int length) {
      values.get(room(length), 0, start, length);
      return bits;
    }

    final long[] bits(int[] rows, int length) {
      values.get(room(length), rows, length);
      return bits;
    }

    private long[] room(int length) {
      if (bits.length < length) {
        bits = new long[length];
      }
      return bits;
    }
  }

  private static final class Longs extends Reader implements ColumnarLongs {
    Longs(PackedNumbers values) {
      super(values);
    }

    @Override
    public long get(int row) {
      return values.get(row);
    }

    @Override
    public void get(long[] out, int offset, int start, int length) {
      values.get(out, offset, start, length);
    }

    @Override
    public void get(long[] out, int[] rows, int length) {
      values.get(out, rows, length);
    }
  }

  private static final class Doubles extends Reader implements ColumnarDoubles {
    Doubles(PackedNumbers values) {
      super(values);
    }

    @Override
    public double get(int row) {
      return Double.longBitsToDouble(values.get(row));
    }

    @Override
    public void get(double[] out, int offset, int start, int length) {
      convert(bits(start, length), out, offset, length);
    }

    @Override
    public void get(double[] out, int[] rows, int length) {
      convert(bits(rows, length), out, 0, length);
    }

    private static void convert(long[] bits, double[] out, int offset, int length) {
      for (int i = 0; i < length; i++) {
        out[offset + i] = Double.longBitsToDouble(bits[i]);
      }
    }
  }

  private static final class Floats extends Reader implements ColumnarFloats {
    Floats(PackedNumbers values) {
      super(values);
    }

    @Override
    public float get(int row) {
      return Float.intBitsToFloat((int) values.get(row));
    }

    @Override
    public void get(float[] out, int start, int length) {
      convert(bits(start, length), out, length);
    }

    @Override
    public void get(float[] out, int[] rows, int length) {
      convert(bits(rows, length), out, length);
    }

    private static void convert(long[] bits, float[] out, int length) {
      for (int i = 0; i < length; i++) {
        out[i] = Float.intBitsToFloat((int) bits[i]);
      }
    }
  }
}
