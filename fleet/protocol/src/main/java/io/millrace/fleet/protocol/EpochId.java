package io.millrace.fleet.protocol;

/** One epoch of one stream. See {@link OffsetRange}. */
public record EpochId(PipelineId stream, long epoch) {}
