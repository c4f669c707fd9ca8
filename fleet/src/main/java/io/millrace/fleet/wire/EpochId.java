package io.millrace.fleet.wire;

/** One epoch of one stream. See {@link Consumed}. */
public record EpochId(PipelineId stream, long epoch) {}
