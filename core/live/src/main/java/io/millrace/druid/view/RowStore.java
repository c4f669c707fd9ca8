package io.millrace.druid.view;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.columns.Interval;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The disk and memory that all the live rows of a process share. Rows and their prepared columns
 * are in one scratch file. It is read and not mapped, so that the process takes no more memory than
 * it is given. Only large columns of sketches and nested values are mapped, since Druid needs each
 * as one buffer.
 */
public final class RowStore implements AutoCloseable {
  private final Resources resources;
  private final ExecutorService merger;

  /** About a third of the heap is a good {@code memoryBytes}. */
  public RowStore(Path scratchFolder, long memoryBytes) {
    this(
        new Scratch(scratchFolder, Long.MAX_VALUE),
        memoryBytes,
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new ThreadFactoryBuilder().setNameFormat("live-merger").setDaemon(true).build(),
            new ThreadPoolExecutor.DiscardPolicy()));
  }

  RowStore(Scratch scratch, long memoryBytes, ExecutorService merger) {
    this.merger = merger;
    resources = new Resources(scratch, memoryBytes, merger);
  }

  /** Starts to hold a segment, whose blocks the caller tells apart by tags of its own. */
  public <T> LiveRows<T> open(Interval interval) {
    return new LiveRows<>(interval, resources);
  }

  public long diskBytes() {
    return resources.scratch.usedBytes();
  }

  public long cachedBytes() {
    return resources.cache.bytes();
  }

  /** Whatever is still open can be read no more. */
  @Override
  public void close() {
    merger.shutdownNow();
    resources.scratch.close();
  }
}
