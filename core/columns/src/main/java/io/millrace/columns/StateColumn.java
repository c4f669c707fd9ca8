package io.millrace.columns;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * For each row, the {@link Items} that an {@link Aggregate} has been given.
 *
 * <p>Rows roll up by joining their items. A sketch is made only once that saves room, or when the
 * segment is written, so an event costs a few copied bytes instead of a sketch of its own.
 *
 * @param offsets row {@code r} is the bytes from {@code offsets[r]} to {@code offsets[r + 1]}
 */
public record StateColumn(byte[] bytes, int[] offsets) implements Column {
  /** Below this size, a row would gain little by being compacted. */
  public static final int COMPACT_FROM_BYTES = 2 << 10;

  public int rows() {
    return offsets.length - 1;
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  @Override
  public StateColumn select(int[] rows) {
    Builder selected = new Builder();
    for (int i = 0; i < rows.length; i++) {
      selected.startRow(i).addRow(this, rows[i]);
    }
    return selected.build(rows.length);
  }

  @Override
  public long footprint() {
    return bytes.length + (long) Integer.BYTES * offsets.length;
  }

  /** One row for each group, with the items of its rows in their order. */
  StateColumn gather(int[] groupOfRow, int groups) {
    int[] starts = new int[groups + 1];
    for (int row = 0; row < groupOfRow.length; row++) {
      starts[groupOfRow[row] + 1] += length(row);
    }
    for (int group = 0; group < groups; group++) {
      starts[group + 1] += starts[group];
    }
    byte[] gathered = new byte[starts[groups]];
    int[] next = starts.clone();
    for (int row = 0; row < groupOfRow.length; row++) {
      System.arraycopy(bytes, offsets[row], gathered, next[groupOfRow[row]], length(row));
      next[groupOfRow[row]] += length(row);
    }
    return new StateColumn(gathered, starts);
  }

  /** Collects rows in order. Starting the last row again empties it. */
  public static final class Builder {
    private ByteBuffer bytes = ByteBuffer.allocate(256);
    private int[] offsets = new int[16];
    private int row = -1;

    public Builder startRow(int next) {
      if (next + 2 > offsets.length) {
        offsets = Arrays.copyOf(offsets, 2 * next + 2);
      }
      if (next > row) {
        offsets[next] = bytes.position();
      }
      row = next;
      bytes.position(offsets[row]);
      return this;
    }

    /** Adds an item, whose bytes the caller must put into the buffer. */
    public ByteBuffer add(Items.Kind kind, int length) {
      reserve(2 + Integer.BYTES + length).put(kind.code);
      return length < Items.LONG_LENGTH
          ? bytes.put((byte) length)
          : bytes.put((byte) Items.LONG_LENGTH).putInt(length);
    }

    public void add(Items.Kind kind, byte[] content) {
      add(kind, content.length).put(content);
    }

    public void addRow(StateColumn source, int sourceRow) {
      int length = source.length(sourceRow);
      reserve(length).put(source.bytes, source.offsets[sourceRow], length);
    }

    public int byteCount() {
      return bytes.position();
    }

    /** The size of the row that was started last. */
    public int rowBytes() {
      return bytes.position() - offsets[row];
    }

    public StateColumn build(int rows) {
      startRow(rows);
      return new StateColumn(bytes.array(), Arrays.copyOf(offsets, rows + 1));
    }

    private ByteBuffer reserve(int length) {
      if (bytes.remaining() < length) {
        int needed = Math.addExact(bytes.position(), length);
        bytes = ByteBuffer.allocate(Math.addExact(needed, needed / 2)).put(bytes.flip());
      }
      return bytes;
    }
  }
}
