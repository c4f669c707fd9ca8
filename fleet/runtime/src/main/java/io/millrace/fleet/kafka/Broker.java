package io.millrace.fleet.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.KafkaSecurity;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kafka cluster, and the clients that reach it. */
public final class Broker implements AutoCloseable {
  public static final Comparator<TopicPartition> PARTITION_ORDER =
      Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);
  private static final int TIMEOUT_MILLIS = 10_000;

  private final Supplier<Map<String, Object>> properties;
  private final Supplier<Admin> admin;
  private final Supplier<Set<String>> topicNames;
  private volatile boolean connected;

  /** The fleet's own cluster. */
  public Broker(FleetSettings settings) {
    this(
        () -> {
          Map<String, Object> config =
              new HashMap<>(KafkaSecurity.clientConfig(settings.kafkaSecurity()));
          config.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, settings.bootstrapServers());
          config.putAll(settings.clientProperties());
          return config;
        });
  }

  /** The cluster that a spec names, which gets none of the fleet's own secrets. */
  public Broker(Source.Kafka source) {
    this(
        () -> {
          Map<String, Object> config =
              new HashMap<>(Maps.transformValues(source.properties(), Secret::reveal));
          config.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, source.servers());
          return config;
        });
  }

  private Broker(Supplier<Map<String, Object>> properties) {
    this.properties = properties;
    // A client cannot be made before the broker's name resolves, which may be after this starts.
    admin = Suppliers.memoize(this::connect);
    topicNames =
        Suppliers.memoizeWithExpiration(
            () -> await(admin().listTopics().names()), Duration.ofSeconds(3));
  }

  public Admin admin() {
    return admin.get();
  }

  /** What every client starts from. */
  public Map<String, Object> clientConfig() {
    Map<String, Object> config = new HashMap<>();
    config.put(CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG, "");
    config.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
    // Blocks are large. Fixed socket buffers would take them in many small system calls.
    config.put(CommonClientConfigs.SEND_BUFFER_CONFIG, -1);
    config.put(CommonClientConfigs.RECEIVE_BUFFER_CONFIG, -1);
    config.putAll(properties.get());
    return config;
  }

  /** A consumer of committed records that has no position until it is given one. */
  public KafkaConsumer<byte[], byte[]> newConsumer(Map<String, Object> overrides) {
    Map<String, Object> config = clientConfig();
    config.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 20);
    config.putAll(overrides);
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** A producer that sends at once, and waits for all the replicas. */
  public Producer<byte[], byte[]> newProducer(Map<String, Object> overrides) {
    Map<String, Object> config = clientConfig();
    config.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Frame.MAX_BYTES);
    config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, TIMEOUT_MILLIS);
    config.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    config.put(ProducerConfig.ACKS_CONFIG, "all");
    config.putAll(overrides);
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Writes each record to the partition of its key, and returns once the brokers have them. */
  public void send(String topic, Map<String, byte @Nullable []> records) {
    if (records.isEmpty()) {
      return;
    }
    try (Producer<byte[], byte[]> producer = newProducer(Map.of())) {
      records.entrySet().stream()
          .map(each -> send(producer, topic, each.getKey(), each.getValue()))
          .toList()
          .forEach(Broker::await);
    }
  }

  /** Begins to write a record to the partition of its key. */
  public static Future<RecordMetadata> send(
      Producer<byte[], byte[]> producer, String topic, String key, byte @Nullable [] value) {
    int partition = Topic.partitionOf(key, producer.partitionsFor(topic).size());
    return producer.send(new ProducerRecord<>(topic, partition, key.getBytes(UTF_8), value));
  }

  public String clusterId() {
    return await(admin().describeCluster().clusterId());
  }

  /** Those of a few seconds ago, without Kafka's own. */
  public Set<String> topicNames() {
    return topicNames.get();
  }

  /** The topics among these that exist. */
  public Map<String, TopicDescription> describe(Collection<String> topics) {
    Map<String, TopicDescription> found = new HashMap<>();
    admin()
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, description) -> {
              try {
                found.put(name, await(description));
              } catch (UnknownTopicOrPartitionException e) {
                LOG.debug("there is no topic {}", name, e);
              }
            });
    return found;
  }

  /**
   * The earliest or the latest offset of each partition, as a reader of committed records sees it.
   */
  public Map<TopicPartition, Long> offsets(Set<TopicPartition> partitions, OffsetSpec which) {
    return offsets(partitions, which, IsolationLevel.READ_COMMITTED);
  }

  public Map<TopicPartition, Long> offsets(
      Set<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
    ListOffsetsOptions options = new ListOffsetsOptions(isolation);
    return Maps.transformValues(
        await(admin().listOffsets(Maps.toMap(partitions, any -> which), options).all()),
        found -> found.offset());
  }

  /** The members of those of the consumer groups that exist. */
  public List<MemberDescription> members(Collection<String> groups) {
    List<MemberDescription> members = new ArrayList<>();
    admin()
        .describeConsumerGroups(groups)
        .describedGroups()
        .forEach(
            (name, group) -> {
              try {
                members.addAll(await(group).members());
              } catch (GroupIdNotFoundException e) {
                LOG.debug("there is no group {}", name, e);
              }
            });
    return members;
  }

  public static Set<TopicPartition> partitions(TopicDescription topic) {
    return topic.partitions().stream()
        .map(each -> new TopicPartition(topic.name(), each.partition()))
        .collect(Collectors.toSet());
  }

  public long endOffset(TopicPartition partition, IsolationLevel isolation) {
    return await(
            admin()
                .listOffsets(
                    Map.of(partition, OffsetSpec.latest()), new ListOffsetsOptions(isolation))
                .partitionResult(partition))
        .offset();
  }

  /** The result of a request, or the {@link KafkaException} that it failed with. */
  public static <T> T await(Future<T> request) {
    try {
      return request.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException failure
          ? failure
          : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public void close() {
    if (connected) {
      admin().close(Duration.ZERO);
    }
  }

  private Admin connect() {
    Map<String, Object> config = clientConfig();
    config.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
    config.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS);
    Admin client = Admin.create(config);
    connected = true;
    return client;
  }
}
