package io.millrace.fleet.protocol;

import io.millrace.catalog.Inputs;

/**
 * Offsets of a stream's partition that were read in one epoch.
 *
 * <p>No segment mixes epochs. So once all of an epoch's events are in segments, they can be
 * committed together with offsets that are exactly theirs.
 */
public record OffsetRange(
    String topic, String topicId, int partition, long from, long next, long epoch) {
  public OffsetRange in(long other) {
    return new OffsetRange(topic, topicId, partition, from, next, other);
  }

  public Inputs.Partition source() {
    return new Inputs.Partition(topic, topicId, partition);
  }

  /** A move by hand reads no offset. Its epoch is minus its time. */
  public boolean isMove() {
    return from == next;
  }

  public OffsetRange through(long later) {
    return new OffsetRange(topic, topicId, partition, from, later, epoch);
  }
}
