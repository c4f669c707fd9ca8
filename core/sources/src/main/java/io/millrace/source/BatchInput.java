package io.millrace.source;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import java.io.Closeable;
import java.io.IOException;

/**
 * One part of a job's source. It is used by one thread. Refusals are {@link BadInputException}s.
 */
public interface BatchInput extends Closeable {
  /** Adds its splits. What they share, such as a snapshot, lasts until this is closed. */
  void list(SplitList list) throws IOException;

  /**
   * Reads a split from its start, or from a place that an earlier reader gave. Throws {@link
   * StartOverException} if that cannot be done exactly.
   */
  SplitReader open(Split split, Chunk.Place start) throws IOException;

  @Override
  default void close() throws IOException {}
}
