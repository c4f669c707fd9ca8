package io.millrace.pipeline;

/** Where a pipeline's rows go: into its datasource's segments, or to a sink. */
public sealed interface Destination permits Destination.Segments, Sink {
  /** Only the rows of segments have a time, by which they are divided. */
  record Segments(TimeField time, TimeBuckets buckets) implements Destination {}
}
