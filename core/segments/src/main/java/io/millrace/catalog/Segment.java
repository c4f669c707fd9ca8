package io.millrace.catalog;

import io.millrace.columns.Interval;

/**
 * A file's place in the timeline. As in Druid, only its rows inside the interval are served.
 *
 * @param corePartitions how many partitions must be present before this version hides older ones
 */
public record Segment(
    Interval interval, String version, int partition, int corePartitions, SegmentFile file) {}
