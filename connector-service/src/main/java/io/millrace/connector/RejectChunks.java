package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Json;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Specs;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.rejects.RejectLog;
import io.millrace.fleet.rejects.Standing;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.format.Chunk;
import io.millrace.format.Framing;
import io.millrace.format.Records;
import io.millrace.source.SplitReader;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the rejects that a replay reads into chunks. A place's offset is one of the rejects topic.
 */
final class RejectChunks implements SplitReader {
  private final RejectLog log;
  private final Standing standing;
  private final Specs specs;
  private final Records records = new Records();
  private final List<Framing.Replacement> replacements;
  private final @Nullable Set<PipelineId> mended;
  private final long start;
  private Chunk.Place place;
  private @Nullable Reject pending;

  /** Its place's {@code line} is the offset that reading starts from, which may be earlier. */
  RejectChunks(Fleet fleet, Submission replay, Chunk.Place from) {
    String datasource = replay.id().datasource();
    standing = new Standing(fleet);
    specs = fleet.specs();
    replacements = standing.replacements(datasource);
    mended = replay.mends() == null ? null : Set.copyOf(replay.mends());
    place = from;
    start = from.offset();
    log = new RejectLog(fleet, datasource, from.line() - 1, requireNonNull(replay.replayBefore()));
  }

  /** One spec reads all of a chunk, so it ends where the rejects of another begin. */
  @Override
  public @Nullable Chunk next() {
    Chunk.Place first = place;
    String readBy = null;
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
        if (records.count() > 0 && !Objects.equals(readBy, readBy(reject))) {
          pending = reject;
          break;
        }
        readBy = readBy(reject);
        records.add(Json.write(standing.traced(reject, log.time())));
        records.add(reject.bytes());
      }
      place =
          place.after(next - place.offset(), log.isBetweenEvents() ? next + 1 - place.line() : 0);
    }
    return records.count() == 0
        ? null
        : new Chunk(first.with(new Framing.Rejected(replacements, readBy)), records.take());
  }

  private @Nullable String readBy(Reject reject) {
    PipelineId rejecter = standing.rejecter(reject);
    return mended == null || mended.contains(rejecter) || specs.known(rejecter) == null
        ? null
        : rejecter.key();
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
