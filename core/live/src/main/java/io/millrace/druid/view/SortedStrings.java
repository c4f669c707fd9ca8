package io.millrace.druid.view;

import io.millrace.columns.Texts;
import java.nio.ByteBuffer;
import org.apache.druid.java.util.common.ByteBufferUtils;
import org.jspecify.annotations.Nullable;

/** A column's dictionary. As in a file, it starts with null only if some row has that. */
final class SortedStrings extends Computed<ByteBuffer> {
  private final PackedBytes values;
  private final boolean hasNull;

  /** The texts must be sorted. */
  SortedStrings(Part part, Texts texts, boolean hasNull) {
    int first = hasNull ? 0 : 1;
    this.hasNull = hasNull;
    values =
        new PackedBytes(
            part,
            texts.size() - first,
            id ->
                ByteBuffer.wrap(
                    texts.bytes(), texts.starts()[first + id], texts.lengths()[first + id]));
  }

  boolean hasNull() {
    return hasNull;
  }

  @Override
  public int size() {
    return values.size();
  }

  @Override
  public @Nullable ByteBuffer get(int id) {
    return hasNull && id == 0 ? null : values.get(id);
  }

  @Override
  public boolean isSorted() {
    return true;
  }

  @Override
  public int indexOf(@Nullable ByteBuffer value) {
    int low = 0;
    for (int high = size() - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      int order = ByteBufferUtils.compareUtf8ByteBuffers(get(middle), value);
      if (order == 0) {
        return middle;
      }
      if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return -low - 1;
  }
}
