package io.millrace.druid.reader;

import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The entries of a segment's dictionary. Those that are likely to repeat are looked up once. */
final class Remembered<T> {
  private static final int MOST = 1 << 18;

  /** A column may be one of hundreds that are read together. */
  private static final int MAX_BYTES = 4 << 20;

  private static final int OVERHEAD_PER_ENTRY = 32;

  private final Lookup<T> lookup;
  private final @Nullable T[] known;
  private final ToIntFunction<T> length;
  private int idOfNull = -1;
  private int room = MAX_BYTES;

  interface Lookup<T> {
    @Nullable T entry(int id);
  }

  @SuppressWarnings("unchecked")
  Remembered(int cardinality, Lookup<T> lookup, ToIntFunction<T> length) {
    this.length = length;
    this.lookup = lookup;
    known = (T[]) new Object[Math.min(cardinality, MOST)];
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
      } else if (id < known.length && room > 0) {
        room -= OVERHEAD_PER_ENTRY + length.applyAsInt(entry);
        known[id] = entry;
      }
    }
    return entry;
  }
}
