package io.millrace.connector;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Records;
import io.millrace.columns.Json;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectLog;
import io.millrace.fleet.rejects.Standing;
import io.millrace.source.SplitReader;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the rejects that a replay reads into chunks. A place's offset is one of the rejects topic.
 */
final class RejectChunks implements SplitReader {
  private final RejectLog log;
  private final Standing standing;
  private final ReplaySpecs specs;
  private final Records records = new Records();

  private final long start;
  private Chunk.Place place;
  private @Nullable Reject pending;

  /** Its place's {@code line} is the offset that reading starts from, which may be earlier. */
  RejectChunks(Fleet fleet, JobSpec.Replay replay, Chunk.Place from) {
    String datasource = replay.id().datasource();
    standing = new Standing(fleet);
    specs =
        new ReplaySpecs(fleet.specs(), fleet.plugins(), replay, standing.replacements(datasource));
    place = from;
    start = from.offset();
    log = new RejectLog(fleet, datasource, from.line() - 1, replay.replayBefore());
  }

  /** One spec reads all of a chunk, so it ends where the rejects of another begin. */
  @Override
  public @Nullable Chunk next() {
    Chunk.Place first = place;
    Framing framing = null;
    while (records.size() < Chunk.TARGET_BYTES) {
      Reject reject = pending != null ? pending : log.next();
      pending = null;
      if (reject == null) {
        break;
      }
      long next = log.offset() + 1;
      if (next <= start) {
        continue;
      }
      if (standing.of(reject, log.offset()) == Standing.State.REPLAYABLE) {
        Framing own = specs.of(reject, standing.rejecter(reject));
        if (framing != null && !framing.equals(own)) {
          pending = reject;
          break;
        }
        framing = own;
        records.add(Json.write(standing.traced(reject, log.time())));
        records.add(reject.bytes());
      }
      place =
          place.after(next - place.offset(), log.isBetweenEvents() ? next + 1 - place.line() : 0);
    }
    return framing == null ? null : new Chunk(first.with(framing), records.take());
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
