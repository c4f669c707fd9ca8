package io.millrace.connector;

import io.millrace.columns.Json;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectLog;
import io.millrace.fleet.rejects.Standing;
import io.millrace.format.Chunk;
import io.millrace.format.Framing;
import io.millrace.format.Records;
import io.millrace.pipeline.Source;
import io.millrace.source.SplitReader;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the rejects that a replay reads into chunks. A place's offset is one of the rejects topic.
 */
final class RejectChunks implements SplitReader {
  private final RejectLog log;
  private final Standing standing;
  private final Records records = new Records();
  private final Framing framing;
  private final long start;
  private Chunk.Place place;

  /** Its place's {@code line} is the offset that reading starts from, which may be earlier. */
  RejectChunks(Fleet fleet, String datasource, Source.Rejects source, Chunk.Place from) {
    standing = new Standing(fleet);
    framing = new Framing.Rejected(standing.replacements(datasource));
    place = from;
    start = from.offset();
    log = new RejectLog(fleet, datasource, from.line() - 1, source.before());
  }

  @Override
  public @Nullable Chunk next() {
    Chunk.Place first = place.with(framing);
    while (records.size() < Chunk.TARGET_BYTES) {
      Reject reject = log.next();
      if (reject == null) {
        break;
      }
      long next = log.offset() + 1;
      if (next > start) {
        place =
            place.after(next - place.offset(), log.isBetweenEvents() ? next + 1 - place.line() : 0);
        if (standing.of(reject, log.offset()) == Standing.State.REPLAYABLE) {
          records.add(Json.write(standing.traced(reject, log.time())));
          records.add(reject.bytes());
        }
      }
    }
    return records.count() == 0 ? null : new Chunk(first, records.take());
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
  public void close() {
    log.close();
  }
}
