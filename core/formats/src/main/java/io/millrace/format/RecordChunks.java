package io.millrace.format;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Chunks;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Records;
import io.millrace.pipeline.Limits;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts an input that is not text into chunks of records. A place's offset counts them. */
public abstract class RecordChunks implements Chunks {
  protected final Records records = new Records();
  private Chunk.Place place;
  private byte @Nullable [] oversized;

  protected RecordChunks(Chunk.Place start) {
    place = start;
  }

  /** Adds the next record to {@link #records}, and returns whether there was one. */
  protected abstract boolean readNext() throws IOException;

  protected abstract Framing framing();

  /** What leads past the record that was read last, if counting records does not. */
  protected @Nullable String cursor() {
    return null;
  }

  @Override
  public final @Nullable Chunk next() throws IOException {
    String passed = place.cursor();
    while (oversized == null && records.size() < Chunk.TARGET_BYTES && readNext()) {
      if (records.lastSize() > Limits.MAX_EVENT_BYTES) {
        oversized = Arrays.copyOf(records.removeLast(), Chunk.TARGET_BYTES);
      } else {
        passed = cursor();
      }
    }
    Chunk.Place start = place.with(framing()).at(null);
    if (records.count() > 0) {
      place = place.after(records.count(), records.count()).at(passed);
      return new Chunk(start, records.take());
    }
    byte[] beginning = oversized;
    if (beginning == null) {
      return null;
    }
    oversized = null;
    place = place.after(1, 1).at(cursor());
    return new Chunk(start.with(Chunk.Content.OVERSIZED_EVENT), beginning);
  }

  @Override
  public final Chunk.Place place() {
    return place;
  }
}
