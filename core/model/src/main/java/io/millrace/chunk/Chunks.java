package io.millrace.chunk;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An input that is being cut into chunks. */
public interface Chunks extends Closeable {
  /** The next chunk, or null at the end. */
  @Nullable Chunk next() throws IOException;

  /** Where the next chunk starts. */
  Chunk.Place place();
}
