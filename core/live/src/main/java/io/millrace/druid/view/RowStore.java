package io.millrace.druid.view;

import io.millrace.columns.Interval;
import java.nio.file.Path;

/** The disk and memory that all the live rows of a process share. */
public final class RowStore implements AutoCloseable {
  /** About a third of the heap is a good {@code memoryBytes}. */
  public RowStore(Path scratchFolder, long memoryBytes) {}

  /** Starts to hold a segment, whose blocks the caller tells apart by tags of its own. */
  public <T> LiveRows<T> open(Interval interval) {
    return new LiveRows<>(interval);
  }

  public long diskBytes() {
    return 0;
  }

  public long cachedBytes() {
    return 0;
  }

  @Override
  public void close() {}
}
