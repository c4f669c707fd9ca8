package io.millrace.druid.view;

import com.google.common.util.concurrent.MoreExecutors;
import java.nio.file.Path;

/** Stores that merge at once, on the caller's thread. Their files have no names to clean up. */
final class Stores {
  private Stores() {}

  static RowStore of(long diskBytes, long memoryBytes) {
    return new RowStore(
        new Scratch(Path.of(System.getProperty("java.io.tmpdir")), diskBytes),
        memoryBytes,
        MoreExecutors.newDirectExecutorService());
  }
}
