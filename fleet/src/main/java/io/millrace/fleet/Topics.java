package io.millrace.fleet;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Topic;
import io.millrace.storage.SafeNames;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.slf4j.LoggerFactory;

/** The fleet's topics as they exist on the cluster. */
public record Topics(String fleet, Map<Topic, Integer> partitionCounts, int replicas) {
  private static final int MAX_REPLICAS = 3;
  private static final String INBOX = ".inbox";
  private static final String RELAY = ".relay";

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

  /** Where a datasource's pushed or queued messages wait for a parser. */
  public String inbox(String datasource) {
    return ofDatasource(datasource, INBOX);
  }

  /** Where the polls of a datasource's topics on another cluster do. */
  public String relay(String datasource) {
    return ofDatasource(datasource, RELAY);
  }

  public boolean isInboxOrRelay(String topic) {
    return topic.startsWith(fleet + ".") && (topic.endsWith(INBOX) || topic.endsWith(RELAY));
  }

  public boolean isOwn(String topic) {
    return isInboxOrRelay(topic)
        || (topic.startsWith(fleet + ".") && topic.endsWith("-changelog"))
        || Arrays.stream(Topic.values()).map(this::name).anyMatch(topic::equals);
  }

  /** Makes an inbox or a relay topic, unless it is there. */
  void create(Broker broker, String topic) {
    Map<String, String> config = config(Topic.Kind.SHARED_WORK, replicas);
    if (replicas == 1 && topic.endsWith(INBOX)) {
      // A sender is told that its events are durable, and there is no second copy to make them so.
      config.put(TopicConfig.FLUSH_MESSAGES_INTERVAL_CONFIG, "1");
    }
    try {
      Broker.await(
          broker
              .admin()
              .createTopics(
                  List.of(
                      new NewTopic(topic, partitions(Topic.RAW), (short) replicas).configs(config)))
              .all());
    } catch (TopicExistsException e) {
      LoggerFactory.getLogger(Topics.class).debug("{} is there already", topic);
    }
  }

  /** A changelog is a table whose values are blocks, nearly all of them soon deleted. */
  public Map<String, String> changelogConfig() {
    return config(Topic.Kind.TABLE, replicas);
  }

  /** The slash has a hash added, since Kafka takes a dot and an underscore for the same. */
  private String ofDatasource(String datasource, String kind) {
    return fleet + "." + SafeNames.of(datasource + "/") + kind;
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
