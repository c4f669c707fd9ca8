package io.millrace.fleet.kafka;

import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.storage.SafeNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The fleet's topics as they exist on the cluster. */
public final class Topics {
  /** How long a compacted topic keeps the record of a deletion. */
  public static final Duration DELETIONS_KEPT = Duration.ofDays(1);

  /** How the rejects topic expires. An earlier release's has another {@code segment.ms}. */
  public static final Map<String, String> FEED =
      Map.of(
          TopicConfig.RETENTION_MS_CONFIG,
          String.valueOf(Duration.ofDays(7).toMillis()),
          TopicConfig.SEGMENT_MS_CONFIG,
          String.valueOf(Duration.ofHours(7).toMillis()));

  private static final int MAX_REPLICAS = 3;
  private static final String INBOX = ".inbox";
  private static final String RELAY = ".relay";

  private final Broker broker;
  private final FleetSettings settings;
  private final String fleet;
  private final Map<String, Integer> partitionCounts = new ConcurrentHashMap<>();
  private volatile int replicas;
  private volatile boolean exist;

  public Topics(Broker broker, FleetSettings settings) {
    this.broker = broker;
    this.settings = settings;
    fleet = settings.name();
  }

  /** Creates the topics that are missing. Safe to run in every replica at once. */
  public void ensure() {
    Map<String, TopicDescription> existing =
        broker.describe(Arrays.stream(Topic.values()).map(topic -> topic.nameIn(fleet)).toList());
    replicas = replicasFor(broker, existing.get(Topic.SPECS.nameIn(fleet)));
    List<NewTopic> missing = new ArrayList<>();
    for (Topic topic : Topic.values()) {
      String name = topic.nameIn(fleet);
      TopicDescription found = existing.get(name);
      int count = found == null ? newPartitions(topic, settings) : found.partitions().size();
      partitionCounts.put(name, count);
      if (found == null) {
        missing.add(new NewTopic(name, count, (short) replicas).configs(config(topic.kind)));
      }
    }
    if (!missing.isEmpty()) {
      // If another replica got there first this fails, and the next attempt finds its topics.
      Broker.await(broker.admin().createTopics(missing).all());
    }
    exist = true;
  }

  /** How many copies a new topic gets. */
  public int replicas() {
    return replicas;
  }

  /** Throws until the topics exist, since a write might have the broker create one wrongly. */
  public String name(Topic topic) {
    if (!exist) {
      throw new KafkaException("the broker has not been reached yet");
    }
    return topic.nameIn(fleet);
  }

  public int partitions(Topic topic) {
    return partitions(name(topic));
  }

  /** An inbox or a relay keeps the count that it was made with, when the work topics get more. */
  public int partitions(String topic) {
    return partitionCounts.computeIfAbsent(
        topic,
        same -> {
          TopicDescription found = broker.describe(List.of(topic)).get(topic);
          if (found == null) {
            throw new UnknownTopicOrPartitionException("there is no topic " + topic);
          }
          return found.partitions().size();
        });
  }

  /** Where a datasource's pushed or queued messages wait for a parser. */
  public String inbox(String datasource) {
    return ofDatasource(datasource, INBOX);
  }

  /** Where the polls of a datasource's topics on another cluster do. */
  public String relay(String datasource) {
    return ofDatasource(datasource, RELAY);
  }

  /** The consumer group of one of the fleet's applications. */
  public String group(String application) {
    return fleet + "." + application;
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
  public void create(String topic) {
    Map<String, String> config = config(Topic.Kind.SHARED_WORK);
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
    return config(Topic.Kind.TABLE);
  }

  /** The slash has a hash added, since Kafka takes a dot and an underscore for the same. */
  private String ofDatasource(String datasource, String kind) {
    return fleet + "." + SafeNames.of(datasource + "/") + kind;
  }

  private static int newPartitions(Topic topic, FleetSettings settings) {
    return topic.kind == Topic.Kind.SHARED_WORK || topic.kind == Topic.Kind.SHARED_TABLE
        ? settings.partitions()
        : 1;
  }

  /** A cluster lists only the brokers that are up, so an outage must not lower the count. */
  private static int replicasFor(Broker broker, @Nullable TopicDescription specs) {
    int live = Broker.await(broker.admin().describeCluster().nodes()).size();
    int before = specs == null ? 0 : specs.partitions().get(0).replicas().size();
    return Math.min(MAX_REPLICAS, Math.max(live, before));
  }

  private Map<String, String> config(Topic.Kind kind) {
    boolean table = kind == Topic.Kind.TABLE || kind == Topic.Kind.SHARED_TABLE;
    Map<String, String> config = new HashMap<>();
    config.put(TopicConfig.CLEANUP_POLICY_CONFIG, table ? "compact" : "delete");
    config.put(TopicConfig.RETENTION_MS_CONFIG, "-1");
    config.put(TopicConfig.RETENTION_BYTES_CONFIG, "-1");
    config.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Frame.MAX_BYTES));
    config.put(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, String.valueOf(Math.max(1, replicas - 1)));
    // A cluster's own defaults for these could lose committed records, or their deletions.
    config.put(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
    config.put(TopicConfig.DELETE_RETENTION_MS_CONFIG, String.valueOf(DELETIONS_KEPT.toMillis()));
    // Only closed log segments are compacted or freed, so they are kept small and brief.
    config.put(TopicConfig.SEGMENT_MS_CONFIG, String.valueOf(Duration.ofMinutes(5).toMillis()));
    config.put(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(table ? 16 << 20 : 64 << 20));
    if (kind == Topic.Kind.FEED) {
      config.putAll(FEED);
    }
    return config;
  }
}
