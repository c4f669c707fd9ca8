package io.millrace.fleet.streams;

import com.google.common.primitives.Longs;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Generation;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.settings.FleetSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.WallclockTimestampExtractor;

/** The Streams settings and clients of one application. */
record StreamsSettings(
    FleetSettings settings,
    Broker broker,
    Topics topics,
    Table<Checkpoint> checkpoints,
    AppSpec app,
    CommitPace pace)
    implements KafkaClientSupplier {
  private static final int SESSION_MILLIS = 10_000;
  private static final int TRANSACTION_MILLIS = 12_000;

  StreamsConfig config() {

    long commitMillis = settings.commitInterval().toMillis();
    Map<String, Object> config = broker.clientConfig();
    config.put(StreamsConfig.APPLICATION_ID_CONFIG, settings.name() + "." + app.name());
    config.put(StreamsConfig.CLIENT_ID_CONFIG, Generation.newClientId(app.name()));
    config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    // A timer commits sooner, if something waits for that.
    long longestMillis = app.hasTimers() ? pace.lazyInterval().toMillis() : commitMillis;
    config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, longestMillis);
    config.put(StreamsConfig.STATE_DIR_CONFIG, settings.stateDir().toAbsolutePath().toString());
    config.put(StreamsConfig.REPLICATION_FACTOR_CONFIG, topics.replicas());
    config.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, BoundedRocksDb.class);
    config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 0);
    config.put(
        StreamsConfig.DEFAULT_TIMESTAMP_EXTRACTOR_CLASS_CONFIG, WallclockTimestampExtractor.class);
    config.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
    // Both end as soon as a record arrives.
    config.put(StreamsConfig.POLL_MS_CONFIG, commitMillis);
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) commitMillis);
    config.put(StreamsConfig.LOG_SUMMARY_INTERVAL_MS_CONFIG, 0);
    if (settings.standbyReplicas() > 0 && app.inputs().stream().anyMatch(AppSpec.Input::stateful)) {
      // Kafka's own assignor fails over to a standby.
      config.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, settings.standbyReplicas());
      config.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
    } else {
      config.put(StreamsConfig.TASK_ASSIGNOR_CLASS_CONFIG, RoundRobinAssignor.class.getName());
    }
    settings
        .memberId()
        .ifPresent(
            id ->
                config.put(
                    StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), id));

    // Streams counts records, and one record here can be a megabyte.
    config.put(StreamsConfig.BUFFERED_RECORDS_PER_PARTITION_CONFIG, 16);
    config.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
    config.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 4 << 20);
    config.put(StreamsConfig.restoreConsumerPrefix(ConsumerConfig.MAX_POLL_RECORDS_CONFIG), 200);
    config.put(StreamsConfig.restoreConsumerPrefix(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG), 20);
    config.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG), "none");
    config.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SESSION_MILLIS);
    config.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 2_000);
    // The heartbeat thread wakes this often.
    config.put(
        StreamsConfig.mainConsumerPrefix(ConsumerConfig.RETRY_BACKOFF_MS_CONFIG),
        Longs.constrainToRange(commitMillis / 2, 100, 500));
    // Nothing is read before its commit, which sends what has waited.
    config.put(ProducerConfig.LINGER_MS_CONFIG, longestMillis + commitMillis);
    config.put(ProducerConfig.BATCH_SIZE_CONFIG, CommitPace.BATCH_BYTES);
    config.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, TRANSACTION_MILLIS);
    config.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Frame.MAX_BYTES);
    config.putAll(app.overrides());
    return new StreamsConfig(config);
  }

  @Override
  public Admin getAdmin(Map<String, Object> config) {
    return Admin.create(config);
  }

  @Override
  public Producer<byte[], byte[]> getProducer(Map<String, Object> config) {
    return new PacedProducer(config, pace);
  }

  @Override
  public KafkaConsumer<byte[], byte[]> getConsumer(Map<String, Object> config) {
    Map<String, Object> leaving = new HashMap<>(config);
    // Streams would have a stopped member keep its partitions until its session times out. In
    // Kafka 4.1 this setting overrules every public option for leaving.
    leaving.put("internal.leave.group.on.close", true);
    return new CheckpointedConsumer(leaving, broker, checkpoints, app, pace);
  }

  @Override
  public KafkaConsumer<byte[], byte[]> getRestoreConsumer(Map<String, Object> config) {
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  @Override
  public KafkaConsumer<byte[], byte[]> getGlobalConsumer(Map<String, Object> config) {
    return getRestoreConsumer(config);
  }
}
