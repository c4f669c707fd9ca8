package io.millrace.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IntSummaryStatistics;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * One column on the wire, little-endian.
 *
 * <p>Numbers are their null bits, their minimum, and each value's distance from it in as few bytes
 * as the largest needs. Strings are the dictionary's lengths and bytes, and then the ids; if most
 * are null, only the others, after their count and rows. States are each row's length, and then the
 * bytes.
 */
final class ColumnCodec {
  /** Set beside the width of a dictionary's lengths. */
  private static final int SPARSE = 0x40;

  private ColumnCodec() {}

  static byte[] encode(Column column) {
    if (column instanceof StateColumn states) {
      return encode(states);
    }
    return column instanceof TextColumn text ? encode(text) : encode((NumberColumn) column);
  }

  static Column decode(ByteBuffer encoded, ValueType type, int rows) {
    ByteBuffer in = encoded.order(ByteOrder.LITTLE_ENDIAN);
    return switch (type) {
      case STRING, SPATIAL, NESTED -> decodeTexts(in, rows);
      case LONG, FLOAT, DOUBLE -> decodeNumbers(in, rows);
      case STATE -> decodeStates(in, rows);
    };
  }

  private static byte[] encode(StateColumn column) {
    int[] lengths = IntStream.range(0, column.rows()).map(column::length).toArray();
    int width = width(Arrays.stream(lengths).max().orElse(0));
    int first = column.offsets()[0];
    int byteCount = column.offsets()[lengths.length] - first;
    ByteBuffer out = allocate(1 + width * lengths.length + byteCount).put((byte) width);
    pack(lengths, width, out);
    return out.put(column.bytes(), first, byteCount).array();
  }

  private static StateColumn decodeStates(ByteBuffer in, int rows) {
    int[] lengths = unpack(in, in.get(), rows);
    int[] offsets = new int[rows + 1];
    offsets[0] = in.arrayOffset() + in.position();
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] = Math.addExact(offsets[row], lengths[row]);
    }
    take(in, offsets[rows] - offsets[0]);
    return new StateColumn(in.array(), offsets);
  }

  private static byte[] encode(NumberColumn column) {
    long[] values = column.values();
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (long value : values) {
      min = Math.min(min, value);
      max = Math.max(max, value);
    }
    int width = width(max - min);
    byte[] nulls = column.nulls().toByteArray();
    ByteBuffer out =
        allocate(Integer.BYTES + nulls.length + Long.BYTES + 1 + width * values.length);
    out.putInt(nulls.length).put(nulls).putLong(min).put((byte) width);
    if (width == Long.BYTES) {
      out.asLongBuffer().put(values);
    } else {
      int[] distances = new int[values.length];
      for (int row = 0; row < values.length; row++) {
        distances[row] = (int) (values[row] - min);
      }
      pack(distances, width, out);
    }
    return out.array();
  }

  private static NumberColumn decodeNumbers(ByteBuffer in, int rows) {
    BitSet nulls = BitSet.valueOf(take(in, in.getInt()));
    long min = in.getLong();
    int width = in.get();
    long[] values = new long[rows];
    if (width == Long.BYTES) {
      in.asLongBuffer().get(values);
    } else {
      int[] distances = unpack(in, width, rows);
      for (int row = 0; row < rows; row++) {
        values[row] = min + Integer.toUnsignedLong(distances[row]);
      }
    }
    return new NumberColumn(values, nulls);
  }

  private static byte[] encode(TextColumn column) {
    Texts texts = column.texts();
    IntSummaryStatistics lengths = Arrays.stream(texts.lengths()).summaryStatistics();
    int lengthWidth = width(lengths.getMax());
    int idWidth = width(texts.size() - 1);
    int rowWidth = width(column.ids().length);
    SparseIds sparse = idWidth == 0 ? null : SparseIds.of(column.ids());
    int idBytes =
        sparse == null
            ? idWidth * column.ids().length
            : Integer.BYTES + (rowWidth + idWidth) * sparse.ids().length;
    ByteBuffer out =
        allocate(Integer.BYTES + 1 + lengthWidth * texts.size() + (int) lengths.getSum() + idBytes);
    out.putInt(texts.size()).put((byte) (sparse == null ? lengthWidth : lengthWidth | SPARSE));
    pack(texts.lengths(), lengthWidth, out);
    for (int id = 1; id < texts.size(); id++) {
      out.put(texts.bytes(), texts.starts()[id], texts.lengths()[id]);
    }
    if (sparse != null) {
      pack(sparse.rows(), rowWidth, out.putInt(sparse.rows().length));
    }
    pack(sparse == null ? column.ids() : sparse.ids(), idWidth, out);
    return out.array();
  }

  private static TextColumn decodeTexts(ByteBuffer in, int rows) {
    int size = in.getInt();
    // Null and the empty string are the only entries that can take no room.
    Objects.checkIndex(size - 1, in.remaining() + 2);
    int layout = in.get();
    int[] lengths = unpack(in, layout & ~SPARSE, size);
    int[] starts = new int[size];
    int byteCount = 0;
    for (int id = 0; id < size; id++) {
      starts[id] = in.arrayOffset() + in.position() + byteCount;
      byteCount = Math.addExact(byteCount, lengths[id]);
    }
    take(in, byteCount);
    Texts texts = new Texts(in.array(), starts, lengths);
    if ((layout & SPARSE) == 0) {
      return new TextColumn(texts, unpack(in, width(size - 1), rows));
    }
    int values = Objects.checkIndex(in.getInt(), rows);
    return new TextColumn(
        texts,
        new SparseIds(unpack(in, width(rows), values), unpack(in, width(size - 1), values))
            .spread(rows));
  }

  /** The bytes that an unsigned value needs: 0, 1, 2, 4 or 8. */
  private static int width(long max) {
    int bytes = (Long.SIZE - Long.numberOfLeadingZeros(max) + 7) / Byte.SIZE;
    return bytes <= 2 ? bytes : Integer.highestOneBit(2 * bytes - 1);
  }

  private static void pack(int[] values, int width, ByteBuffer out) {
    ByteBuffer target = take(out, width * values.length);
    switch (width) {
      case Byte.BYTES -> {
        byte[] narrow = new byte[values.length];
        for (int i = 0; i < narrow.length; i++) {
          narrow[i] = (byte) values[i];
        }
        target.put(narrow);
      }
      case Character.BYTES -> {
        char[] narrow = new char[values.length];
        for (int i = 0; i < narrow.length; i++) {
          narrow[i] = (char) values[i];
        }
        target.asCharBuffer().put(narrow);
      }
      case Integer.BYTES -> target.asIntBuffer().put(values);
      default -> {} // All are zero.
    }
  }

  private static int[] unpack(ByteBuffer in, int width, int count) {
    ByteBuffer source = take(in, width * count);
    int[] values = new int[count];
    switch (width) {
      case Byte.BYTES -> {
        byte[] narrow = new byte[count];
        source.get(narrow);
        for (int i = 0; i < count; i++) {
          values[i] = narrow[i] & 0xFF;
        }
      }
      case Character.BYTES -> {
        char[] narrow = new char[count];
        source.asCharBuffer().get(narrow);
        for (int i = 0; i < count; i++) {
          values[i] = narrow[i];
        }
      }
      case Integer.BYTES -> source.asIntBuffer().get(values);
      default -> {} // All are zero.
    }
    return values;
  }

  /** Moves past the next bytes, and returns a view of them. */
  private static ByteBuffer take(ByteBuffer buffer, int length) {
    ByteBuffer taken = buffer.slice(buffer.position(), length).order(ByteOrder.LITTLE_ENDIAN);
    buffer.position(buffer.position() + length);
    return taken;
  }

  private static ByteBuffer allocate(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
