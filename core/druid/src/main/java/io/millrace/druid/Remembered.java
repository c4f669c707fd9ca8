package io.millrace.druid;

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
