package io.millrace.druid.view;

import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** For tests of what happens between parts. */
public final class UnmergedStore {
  private UnmergedStore() {}

  /** A store in which the blocks that came between two snapshots stay one part. */
  public static RowStore in(Path folder) {
    ExecutorService idle =
        new ThreadPoolExecutor(
            0,
            1,
            0,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new ThreadPoolExecutor.DiscardPolicy());
    idle.shutdown();
    return new RowStore(new Scratch(folder, Long.MAX_VALUE), 64 << 20, idle);
  }
}
