package io.millrace.chunk;

import java.io.Closeable;
import java.io.IOException;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** An input that is being cut into chunks. */
public interface Chunks extends Closeable {
  /** The next chunk, or null at the end. */
  @Nullable Chunk next() throws IOException;

  /** Where the next chunk starts. */
  Chunk.Place place();

  /** How much has been read, from 0 to 1, of an input that is not read from start to end. */
  default OptionalDouble shareRead() {
    return OptionalDouble.empty();
  }
}
