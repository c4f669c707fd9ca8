package io.millrace.fleet.protocol;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import org.jspecify.annotations.Nullable;

/**
 * A job, and the stream or job whose spec reads a chunk of it. Only in a replay do they differ.
 *
 * @param recalled that spec, if only the catalog still has it
 */
public record Reading(PipelineId job, PipelineId spec, @Nullable String recalled) {
  public static Reading of(PipelineId job) {
    return new Reading(job, job, null);
  }

  public static Reading of(PipelineId job, Chunk.Place chunk) {
    return chunk.framing() instanceof Framing.Rejected rejects && rejects.readBy() != null
        ? new Reading(job, PipelineId.ofKey(rejects.readBy()), rejects.spec())
        : of(job);
  }
}
