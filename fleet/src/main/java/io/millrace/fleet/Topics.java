package io.millrace.fleet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Topic;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.TopicConfig;

/** The fleet's topics as they exist on the cluster. */
public record Topics(String fleet, Map<Topic, Integer> partitionCounts, int replicas) {
  private static final int MAX_REPLICAS = 3;

  /** Creates the topics that are missing. Safe to run in every replica at once. */
  static Topics ensure(Broker broker, FleetSettings settings) {
    int replicas =
        Math.min(MAX_REPLICAS, Broker.await(broker.admin().describeCluster().nodes()).size());
    List<NewTopic> wanted =
        Arrays.stream(Topic.values())
            .map(
                topic ->
                    new NewTopic(
                            topic.nameIn(settings.name()),
                            newPartitions(topic, settings),
                            (short) replicas)
                        .configs(config(topic.kind, replicas)))
            .toList();
    Map<String, TopicDescription> existing =
        broker.describe(Lists.transform(wanted, NewTopic::name));
    List<NewTopic> missing =
        wanted.stream().filter(topic -> !existing.containsKey(topic.name())).toList();
    if (!missing.isEmpty()) {
      // If another replica got there first this fails, and the next attempt finds its topics.
      Broker.await(broker.admin().createTopics(missing).all());
    }
    Map<Topic, Integer> counts = new EnumMap<>(Topic.class);
    for (Topic topic : Topic.values()) {
      TopicDescription found = existing.get(topic.nameIn(settings.name()));
      counts.put(topic, found == null ? newPartitions(topic, settings) : found.partitions().size());
    }
    return new Topics(settings.name(), counts, replicas);
  }

  public String name(Topic topic) {
    return topic.nameIn(fleet);
  }

  public int partitions(Topic topic) {
    return requireNonNull(partitionCounts.get(topic));
  }

  /** A changelog is a table whose values are blocks, nearly all of them soon deleted. */
  public Map<String, String> changelogConfig() {
    return config(Topic.Kind.TABLE, replicas);
  }

  private static int newPartitions(Topic topic, FleetSettings settings) {
    return topic.kind == Topic.Kind.SHARED_WORK ? settings.partitions() : 1;
  }

  private static Map<String, String> config(Topic.Kind kind, int replicas) {
    boolean table = kind == Topic.Kind.TABLE;
    Map<String, String> config = new HashMap<>();
    config.put(TopicConfig.CLEANUP_POLICY_CONFIG, table ? "compact" : "delete");
    config.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
    config.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    config.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Frame.MAX_BYTES));
    config.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, String.valueOf(Math.max(1, replicas - 1)));
    // Only closed log segments are compacted or freed, so they are kept small.
    config.put(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(table ? 16 << 20 : 64 << 20));
    return config;
  }
}
