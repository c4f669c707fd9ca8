package io.millrace.druid.view;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.IntFunction;

/** Runs of bytes, end to end in {@link Pages}. */
final class PackedBytes {
  private final PackedNumbers offsets;
  private final Pages bytes;

  PackedBytes(Part part, int count, IntFunction<ByteBuffer> values) {
    int[] starts = new int[count + 1];
    for (int index = 0; index < count; index++) {
      starts[index + 1] = Math.addExact(starts[index], values.apply(index).remaining());
    }
    ByteBuffer joined = ByteBuffer.allocate(starts[count]);
    for (int index = 0; index < count; index++) {
      joined.put(values.apply(index));
    }
    offsets = new PackedNumbers(part, starts);
    bytes = new Pages(part, joined.flip());
  }

  int size() {
    return offsets.size() - 1;
  }

  ByteBuffer get(int index) {
    int start = (int) offsets.get(Objects.checkIndex(index, size()));
    return bytes.read(start, (int) offsets.get(index + 1) - start);
  }
}
