package io.millrace.writer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SortedSet;
import java.util.function.BiConsumer;

/** Where staged blocks are read again. */
interface BlockLog {
  /**
   * Passes on the blocks at some offsets of a partition, leaving out any that have been deleted.
   */
  void read(int partition, SortedSet<Long> offsets, BiConsumer<Long, ByteBuffer> blocks)
      throws IOException;

  /** The name of its topic. */
  String name();
}
