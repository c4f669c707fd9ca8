package io.millrace.catalog;

import io.millrace.columns.Interval;

/** One version of one interval, and how far its partitions have been numbered. */
public record TimeChunk(Interval interval, String version, int corePartitions, int nextPartition) {
  /** Unique within a datasource. */
  public String key() {
    return version + "/" + interval;
  }

  /** The chunk as it is just after this segment was listed. */
  public static TimeChunk after(Segment segment) {
    return new TimeChunk(
        segment.interval(), segment.version(), segment.corePartitions(), segment.partition() + 1);
  }
}
