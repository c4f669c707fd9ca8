package io.millrace.parser;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives the partitions of one stream that are behind a common epoch, so that their rows fill the
 * same segments. A long backlog moves to a new one now and then, since an epoch is published whole.
 */
final class Backlog {
  private static final long LONGEST_MILLIS = Duration.ofMinutes(2).toMillis();

  private final Set<TopicPartition> behind = new HashSet<>();
  private long epoch;

  /** A live epoch is the end of a period, so the millisecond after its start is no other's. */
  synchronized long epoch(TopicPartition partition, long now, long periodMillis) {
    if (behind.isEmpty() || now - epoch >= Math.max(LONGEST_MILLIS, periodMillis) + periodMillis) {
      epoch = now / periodMillis * periodMillis + 1;
    }
    behind.add(partition);
    return epoch;
  }

  synchronized boolean isEmpty() {
    return behind.isEmpty();
  }

  synchronized boolean has(TopicPartition partition) {
    return behind.contains(partition);
  }

  synchronized void leave(TopicPartition partition) {
    behind.remove(partition);
  }
}
