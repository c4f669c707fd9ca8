package io.millrace.druid.view;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Bytes of the scratch file, which come to the heap a page at a time. */
final class Pages {
  static final int SHIFT = 15;
  static final int SIZE = 1 << SHIFT;

  private final int size;
  private final List<ReadCache.Slot<byte[]>> pages = new ArrayList<>();

  Pages(Part part, ByteBuffer bytes) {
    Scratch.Extent extent = part.keep(bytes);
    size = extent.size();
    for (int start = 0; start < size; start += SIZE) {
      int offset = start;
      int length = Math.min(SIZE, size - start);
      pages.add(part.cached(length, () -> extent.read(offset, length).array()));
    }
  }

  /** The page that holds a byte. */
  byte[] at(int offset) {
    return pages.get(offset >>> SHIFT).get();
  }

  ByteBuffer all() {
    return read(0, size);
  }

  /** It is copied only if it spans pages, and must not be changed. */
  ByteBuffer read(int offset, int length) {
    if (length > 0 && offset % SIZE + length <= SIZE) {
      return ByteBuffer.wrap(at(offset), offset % SIZE, length);
    }
    ByteBuffer copy = ByteBuffer.allocate(length);
    while (copy.hasRemaining()) {
      int from = offset + copy.position();
      copy.put(at(from), from % SIZE, Math.min(copy.remaining(), SIZE - from % SIZE));
    }
    return copy.flip();
  }
}
