package io.millrace.source.read;

import com.google.common.base.Stopwatch;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.chunk.UnreachableException;
import io.millrace.source.BatchInput;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Opens a split again where it had got to, whenever its server is lost. */
final class Reconnecting implements SplitReader {
  /** How long a server may stay away. A database takes about this long to fail over. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final long LONGEST_PAUSE_MILLIS = 5_000;

  private final BatchInput input;
  private final Split split;
  private @Nullable SplitReader reader;
  private Chunk.Place place;

  Reconnecting(BatchInput input, Split split, Chunk.Place start) {
    this.input = input;
    this.split = split;
    place = start;
  }

  @Override
  public @Nullable Chunk next() throws IOException {
    Stopwatch failing = Stopwatch.createUnstarted();
    for (long pause = 100; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        if (reader == null) {
          reader = input.open(split, place);
        }
        Chunk chunk = reader.next();
        place = reader.place();
        return chunk;
      } catch (UnreachableException e) {
        IOUtils.closeQuietly(reader);
        reader = null;
        if (!failing.isRunning()) {
          failing.start();
        }
        if (failing.elapsed().compareTo(PATIENCE) > 0) {
          throw e;
        }
        sleep(pause);
      }
    }
  }

  @Override
  public Chunk.Place place() {
    return place;
  }

  @Override
  public long storedBytesRead() {
    return reader == null ? 0 : reader.storedBytesRead();
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(reader);
  }

  private static void sleep(long millis) throws IOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }
}
