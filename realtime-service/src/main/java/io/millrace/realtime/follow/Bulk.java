package io.millrace.realtime.follow;

import com.google.common.collect.Maps;
import io.millrace.fleet.protocol.Checkpoint;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Where a reader can pass over the blocks of jobs and backlogs without fetching them. The stages
 * have seen their headers, and say so in their checkpoints.
 *
 * @param ends for each partition in which the reader stands in such a stretch, where that is known
 *     to end, or where the reader stands if that is further
 */
record Bulk(Map<TopicPartition, Long> ends) {
  static final Bulk NONE = new Bulk(Map.of());

  /** A query may have to read this many records of a partition that no stage has got to yet. */
  static final int MAX_UNREAD = 100;

  static Bulk at(Map<TopicPartition, Long> positions, Collection<Checkpoint> checkpoints) {
    Map<TopicPartition, Long> ends = new HashMap<>();
    for (Checkpoint checkpoint : checkpoints) {
      TopicPartition partition = new TopicPartition(checkpoint.topic(), checkpoint.partition());
      Long position = positions.get(partition);
      if (position != null && checkpoint.bulkFrom() != null && checkpoint.bulkFrom() <= position) {
        ends.merge(partition, Math.max(position, checkpoint.next()), Math::max);
      }
    }
    return new Bulk(ends);
  }

  /** Whether the bulk goes on beyond where the reader stands. */
  boolean liesAhead(Map<TopicPartition, Long> positions, Map<TopicPartition, Long> topicEnds) {
    return ends.keySet().stream()
        .anyMatch(
            partition ->
                positions.getOrDefault(partition, 0L) < topicEnds.getOrDefault(partition, 0L));
  }

  /** The ends worth reading to while no query waits. What follows bulk is likely to be more. */
  Map<TopicPartition, Long> worthReading(Map<TopicPartition, Long> topicEnds) {
    return Maps.filterEntries(
        topicEnds,
        end -> {
          Long skipped = ends.get(end.getKey());
          return skipped == null || end.getValue() - skipped > MAX_UNREAD;
        });
  }
}
