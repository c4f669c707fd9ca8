package io.millrace.segment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Texts;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Druid's {@code GenericIndexed}: a table of end offsets, and then the values. */
final class IndexedValues {
  private static final byte VERSION = 1;
  private static final int NULL_MARKER = -1;
  private static final int PAGE_BYTES = 256 << 10;

  private final IntArrayList ends = new IntArrayList();
  private final List<SegmentPart> pages = new ArrayList<>();
  private ByteBuffer page = ByteBuffer.allocate(1 << 10);
  private int size;

  /** Adds a value of a known length. The caller must put exactly that much into the buffer. */
  ByteBuffer add(int length) {
    int needed = Integer.BYTES + length;
    if (page.remaining() < needed) {
      pages.add(SegmentPart.of(page.array(), page.position()));
      page = ByteBuffer.allocate(Math.max(needed, Math.min(PAGE_BYTES, 4 * page.capacity())));
    }
    size = Math.addExact(size, needed);
    ends.add(size);
    return page.order(ByteOrder.BIG_ENDIAN).putInt(0);
  }

  /** The values that were added. */
  SegmentPart finish() {
    pages.add(SegmentPart.of(page.array(), page.position()));
    return table(false, ends.toIntArray(), SegmentPart.concat(pages));
  }

  /** Strings in any order. */
  static SegmentPart of(List<String> strings) {
    IndexedValues values = new IndexedValues();
    for (String string : strings) {
      byte[] utf8 = string.getBytes(UTF_8);
      values.add(utf8.length).put(utf8);
    }
    return values.finish();
  }

  /** A sorted dictionary from {@code firstId} on, written from where its bytes already are. */
  static SegmentPart of(Texts texts, int firstId) {
    int[] ends = new int[texts.size() - firstId];
    int size = 0;
    for (int id = firstId; id < texts.size(); id++) {
      size += Integer.BYTES + texts.lengths()[id];
      ends[id - firstId] = size;
    }
    return table(true, ends, new DictionaryValues(texts, firstId, size));
  }

  private static SegmentPart table(boolean sorted, int[] ends, SegmentPart values) {
    return SegmentPart.concat(
        SegmentPart.of(VERSION, (byte) (sorted ? 1 : 0)),
        SegmentPart.sized(
            SegmentPart.concat(SegmentPart.ofInts(ends.length), SegmentPart.ofInts(ends), values)));
  }

  private record DictionaryValues(Texts texts, int firstId, long size) implements SegmentPart {
    @Override
    public void writeTo(OutputStream out) throws IOException {
      ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(size, PAGE_BYTES));
      for (int id = firstId; id < texts.size(); id++) {
        int length = texts.lengths()[id];
        if (buffer.remaining() < Integer.BYTES + length) {
          out.write(buffer.array(), 0, buffer.position());
          buffer = ByteBuffer.allocate(Math.max(PAGE_BYTES, Integer.BYTES + length));
        }
        buffer
            .putInt(id == Texts.NULL ? NULL_MARKER : 0)
            .put(texts.bytes(), texts.starts()[id], length);
      }
      out.write(buffer.array(), 0, buffer.position());
    }
  }
}
