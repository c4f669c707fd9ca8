package io.millrace.catalog;

import io.millrace.columns.Interval;

/**
 * A file's place in the timeline. As in Druid, only its rows inside the interval are served.
 *
 * @param corePartitions how many partitions must be present before this version hides older ones
 */
public record Segment(
    Interval interval, String version, int partition, int corePartitions, SegmentFile file) {
  /** The core partitions of a version that Druid numbered, and to which nothing may be added. */
  public static final int CLOSED = -1;

  /** One row with a higher number stops a Druid from loading any datasource. */
  public static final int MAX_PARTITION = Short.MAX_VALUE;

  /** A job's segments are published by one record. */
  public static final int MAX_PER_JOB = 100_000;

  /** Druid's identifier. */
  public String id(String datasource) {
    return place().name(datasource);
  }

  OpenSegment.Id place() {
    return new OpenSegment.Id(interval, version, partition, corePartitions);
  }

  /** Whether it has no file, and only hides what lies under it. */
  public boolean isTombstone() {
    return file.path().isEmpty();
  }
}
