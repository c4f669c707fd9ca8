package io.millrace.chunk;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Records laid end to end, each after its length: the bytes of a chunk that is not text. */
public final class Records {
  private ByteBuffer bytes = ByteBuffer.allocate(8 << 10);
  private int recordStart;
  private int count;

  /** Hears of the range of each record. */
  public interface Visitor {
    void visit(int from, int to);
  }

  public static void forEach(byte[] records, Visitor visitor) {
    ByteBuffer lengths = ByteBuffer.wrap(records);
    for (int at = 0; at < records.length; ) {
      int from = at + Integer.BYTES;
      at = from + lengths.getInt(at);
      visitor.visit(from, at);
    }
  }

  public void add(byte[] source, int from, int length) {
    begin();
    room(length).put(source, from, length);
    end();
  }

  public void add(byte[] record) {
    add(record, 0, record.length);
  }

  public int count() {
    return count;
  }

  public int size() {
    return bytes.position();
  }

  /** Removes the last record, and returns it. */
  public byte[] removeLast() {
    byte[] last = Arrays.copyOfRange(bytes.array(), recordStart + Integer.BYTES, size());
    bytes.position(recordStart);
    count--;
    return last;
  }

  public int lastSize() {
    return size() - recordStart - Integer.BYTES;
  }

  /** Returns the records so far, and starts again with none. */
  public byte[] take() {
    byte[] taken = Arrays.copyOf(bytes.array(), size());
    bytes.clear();
    count = 0;
    return taken;
  }

  public void begin() {
    recordStart = size();
    room(Integer.BYTES).putInt(0);
  }

  void end() {
    bytes.putInt(recordStart, lastSize());
    count++;
  }

  ByteBuffer room(int length) {
    if (bytes.remaining() < length) {
      bytes = ByteBuffer.allocate(Math.addExact(2 * size(), length)).put(bytes.flip());
    }
    return bytes;
  }
}
