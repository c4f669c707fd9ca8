package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Replayable;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Provenance;
import io.millrace.chunk.Records;
import io.millrace.columns.Json;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectReader;
import io.millrace.source.SplitReader;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Cuts some of a file's rejects into chunks for a replay. A place's offset counts the rejects. */
final class RejectChunks implements SplitReader {
  private final RejectReader reader;
  private final Replayable.Portion portion;
  private final Function<Reject, Framing> framings;
  private final Records records = new Records();
  private Chunk.Place place;
  private @Nullable Reject pending;

  RejectChunks(
      DeepStorage storage,
      Replayable.Portion portion,
      Function<Reject, Framing> framings,
      Chunk.Place from)
      throws IOException {
    this.portion = portion;
    this.framings = framings;
    place = from;
    reader = new RejectReader(storage, portion.file());
    try {
      for (long passed = 0; passed <= from.offset(); passed++) {
        pending = reader.next();
      }
    } catch (IOException | RuntimeException e) {
      reader.close();
      throw e;
    }
  }

  /** One spec reads all of a chunk, so it ends where the rejects of another begin. */
  @Override
  public @Nullable Chunk next() throws IOException {
    if (pending == null) {
      return null;
    }
    Chunk.Place first = place;
    if (portion.file().kind() == RejectFile.Kind.BLOCKS) {
      return new Chunk(first.with(new Framing.Block()), take().bytes());
    }
    Framing framing = framings.apply(pending);
    RejectFile.Rejecter rejecter = portion.rejecter();
    do {
      Reject reject = take();
      Provenance.Past past =
          new Provenance.Past(
              rejecter.since(), rejecter.job(), rejecter.source(), reject.topicId());
      records.add(Json.write(requireNonNull(reject.provenance()).with(past)));
      records.add(reject.bytes());
    } while (pending != null
        && records.size() < Chunk.TARGET_BYTES
        && framings.apply(pending).equals(framing));
    return new Chunk(first.with(framing), records.take());
  }

  @Override
  public Chunk.Place place() {
    return place;
  }

  @Override
  public long storedBytesRead() {
    return 0;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  private Reject take() throws IOException {
    Reject taken = requireNonNull(pending);
    pending = reader.next();
    place = place.after(1, 1);
    return taken;
  }
}
