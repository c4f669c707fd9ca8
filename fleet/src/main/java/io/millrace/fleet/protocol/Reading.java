package io.millrace.fleet.protocol;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import java.util.function.Function;

/** A job, and the stream or job whose spec reads a chunk of it. Only in a replay do they differ. */
public record Reading(PipelineId job, PipelineId spec) {
  public static Reading of(PipelineId job, Chunk.Place chunk) {
    return new Reading(
        job,
        chunk.framing() instanceof Framing.Rejected rejects && rejects.readBy() != null
            ? PipelineId.ofKey(rejects.readBy())
            : job);
  }

  public Pipeline pipeline(Function<PipelineId, Pipeline> specs) {
    return specs.apply(job).source() instanceof Source.Rejects rejects && !spec.equals(job)
        ? specs.apply(spec).replaying(rejects.before())
        : specs.apply(job);
  }
}
