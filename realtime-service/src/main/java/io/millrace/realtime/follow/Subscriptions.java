package io.millrace.realtime.follow;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;

/** The subscriptions that one reader serves, on one thread. */
final class Subscriptions implements BiConsumer<TopicPartition, LiveBlock> {
  private final Map<String, Subscription> byDatasource = new HashMap<>();

  void addAll(Collection<Subscription> more) {
    more.stream()
        .filter(each -> !each.isCancelled())
        .forEach(each -> byDatasource.put(each.subscriber().datasource(), each));
  }

  /** Those that are still wanted. */
  List<Subscription> active() {
    byDatasource.values().removeIf(Subscription::isCancelled);
    return List.copyOf(byDatasource.values());
  }

  void fail(Throwable cause) {
    active().forEach(each -> each.subscriber().fail(cause));
    byDatasource.clear();
  }

  @Override
  public void accept(TopicPartition partition, LiveBlock block) {
    Subscription subscription = byDatasource.get(block.datasource());
    if (subscription != null) {
      subscription.offer(partition, block);
    }
  }
}
