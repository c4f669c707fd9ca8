package io.millrace.realtime.follow;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** How far a subscriber has had its blocks, so that it can change readers and get none twice. */
final class Subscription {
  private final BlockFeed.Subscriber subscriber;
  private final Map<TopicPartition, Long> next = new HashMap<>();
  private volatile boolean cancelled;

  Subscription(BlockFeed.Subscriber subscriber) {
    this.subscriber = subscriber;
  }

  BlockFeed.Subscriber subscriber() {
    return subscriber;
  }

  void offer(TopicPartition partition, LiveBlock block) {
    if (!cancelled && block.offset() >= next.getOrDefault(partition, 0L)) {
      next.put(partition, block.offset() + 1);
      subscriber.take(block);
    }
  }

  void cancel() {
    cancelled = true;
  }

  boolean isCancelled() {
    return cancelled;
  }
}
