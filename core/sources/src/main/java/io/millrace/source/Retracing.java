package io.millrace.source;

import static java.util.Objects.requireNonNullElse;

import com.google.common.hash.Hashing;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.StartOverException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Finds a place again in an input that promises neither its order nor its content, such as a query.
 * It reads from the start, and goes on only if all that lay before the place has come again
 * unchanged.
 */
public final class Retracing implements SplitReader {
  private static final Chunk.Trail NO_TRAIL = new Chunk.Trail(0, 0);

  private final SplitReader reader;
  private final Chunk.Trail known;
  private Chunk.Trail trail = NO_TRAIL;

  /** The reader must be at its start. */
  public Retracing(SplitReader reader, Chunk.Place start) {
    this.reader = reader;
    known = requireNonNullElse(start.trail(), NO_TRAIL);
  }

  @Override
  public @Nullable Chunk next() throws IOException {
    while (trail.chunks() < known.chunks()) {
      if (step() == null || (trail.chunks() == known.chunks() && !trail.equals(known))) {
        throw new StartOverException(
            "reading was interrupted, and what had been read has changed since");
      }
    }
    return step();
  }

  @Override
  public Chunk.Place place() {
    return reader.place().with(trail);
  }

  @Override
  public long storedBytesRead() {
    return reader.storedBytesRead();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private @Nullable Chunk step() throws IOException {
    Chunk chunk = reader.next();
    if (chunk != null) {
      long hash = Hashing.farmHashFingerprint64().hashBytes(chunk.bytes()).asLong();
      trail = new Chunk.Trail(trail.chunks() + 1, 31 * trail.hash() + hash);
    }
    return chunk;
  }
}
