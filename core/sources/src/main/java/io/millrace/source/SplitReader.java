package io.millrace.source;

import io.millrace.chunk.Chunks;

/** One split that is being cut into chunks. Its failures are the input's, not an event's. */
public interface SplitReader extends Chunks {
  /** How much of the split's {@link Split#bytes} has been read. */
  long storedBytesRead();
}
