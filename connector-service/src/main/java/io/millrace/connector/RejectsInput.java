package io.millrace.connector;

import io.millrace.catalog.CommitPrecondition;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.rejects.Standing;
import io.millrace.source.BatchInput;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import java.util.Optional;

/** The rejects that a replay reads, as one split. */
record RejectsInput(Fleet fleet, JobSpec.Replay replay) implements BatchInput {
  @Override
  public void list(SplitList list) {
    Standing standing = new Standing(fleet);
    Optional<PipelineId> other = standing.otherRunning(replay.id());
    if (other.isPresent()) {
      throw new BadInputException(
          "wait for the job "
              + other.get().job()
              + " to end; until then it is not known which rejects stand");
    }
    list.add("the rejects", 0, null);
    list.replay(new CommitPrecondition.Replayed(standing.earlierReaders(replay.id().datasource())));
  }

  @Override
  public SplitReader open(Split split, Chunk.Place start) {
    return new RejectChunks(fleet, replay, start);
  }
}
