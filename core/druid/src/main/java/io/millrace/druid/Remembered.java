package io.millrace.druid;

import java.nio.ByteBuffer;
import org.apache.druid.java.util.common.StringUtils;
import org.apache.druid.segment.DimensionDictionarySelector;
import org.jspecify.annotations.Nullable;

/** The entries of a segment's dictionary, each looked up once. */
final class Remembered<T> {
  /** The entries of a larger dictionary seldom repeat. */
  private static final int MOST = 1 << 18;

  private final Lookup<T> lookup;
  private final @Nullable T[] known;
  private int idOfNull = -1;

  interface Lookup<T> {
    @Nullable T entry(int id);
  }

  @SuppressWarnings("unchecked")
  Remembered(int cardinality, Lookup<T> lookup) {
    this.lookup = lookup;
    known = (T[]) new Object[Math.min(cardinality, MOST)];
  }

  /** An entry's bytes, with no string made where the column can do without. */
  static byte @Nullable [] utf8(DimensionDictionarySelector dictionary, int id) {
    if (!dictionary.supportsLookupNameUtf8()) {
      return StringUtils.toUtf8Nullable(dictionary.lookupName(id));
    }
    ByteBuffer stored = dictionary.lookupNameUtf8(id);
    if (stored == null) {
      return null;
    }
    byte[] text = new byte[stored.remaining()];
    stored.get(text);
    return text;
  }

  @Nullable T get(int id) {
    if (id == idOfNull) {
      return null;
    }
    T entry = id < known.length ? known[id] : null;
    if (entry == null) {
      entry = lookup.entry(id);
      if (entry == null) {
        idOfNull = id;
      } else if (id < known.length) {
        known[id] = entry;
      }
    }
    return entry;
  }
}
