package io.millrace.druid.view;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps on the heap, up to a budget, what was lately read from the scratch file. */
final class ReadCache {
  private final long budget;

  /** A slot that was used since its last turn goes to the back, in place of being emptied. */
  private final Set<Slot<?>> turns = new LinkedHashSet<>();

  private long bytes;

  ReadCache(long budget) {
    this.budget = budget;
  }

  <V> Slot<V> slot(int size, Supplier<V> reader) {
    return new Slot<>(size, reader);
  }

  synchronized long bytes() {
    return bytes;
  }

  private synchronized <V> void fill(Slot<V> slot, V value) {
    slot.value = value;
    if (turns.add(slot)) {
      bytes += slot.size;
    }
    for (int spared = turns.size(); bytes > budget; spared--) {
      Slot<?> first = turns.iterator().next();
      if (first.used && spared > 0) {
        first.used = false;
        turns.remove(first);
        turns.add(first);
      } else {
        empty(first);
      }
    }
  }

  private synchronized void empty(Slot<?> slot) {
    slot.value = null;
    if (turns.remove(slot)) {
      bytes -= slot.size;
    }
  }

  /** One value. Finding it takes no lock and no hashing, since that is done for each row. */
  final class Slot<V> {
    private final int size;
    private final Supplier<V> reader;
    private volatile @Nullable V value;

    /** Only a hint, so threads may race on it. */
    private boolean used;

    private Slot(int size, Supplier<V> reader) {
      this.size = size;
      this.reader = reader;
    }

    V get() {
      V found = value;
      if (found == null) {
        found = reader.get();
        fill(this, found);
      } else if (!used) {
        used = true;
      }
      return found;
    }

    void drop() {
      empty(this);
    }
  }
}
