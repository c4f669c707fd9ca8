package io.millrace.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifests;
import io.millrace.cli.EmbeddedBroker;
import io.millrace.connector.ConnectorService;
import io.millrace.fleet.Broker;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetClient;
import io.millrace.fleet.FleetSettings;
import io.millrace.fleet.Problems;
import io.millrace.fleet.Service;
import io.millrace.fleet.StreamOffsets;
import io.millrace.fleet.Submitter;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.parser.ParserService;
import io.millrace.rollup.RollupService;
import io.millrace.writer.WriterService;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A fleet of its own in the test's JVM, on a broker that the tests share. */
final class InProcessFleet implements AutoCloseable {
  private static final Supplier<EmbeddedBroker> BROKER =
      Suppliers.memoize(InProcessFleet::startBroker);

  private final Path folder;
  private final Map<String, String> settings = new HashMap<>();
  private final List<String> announced = new CopyOnWriteArrayList<>();
  private Fleet fleet;

  InProcessFleet(Path folder) {
    this(folder, Map.of());
  }

  InProcessFleet(Path folder, Map<String, String> overrides) {
    this.folder = folder;
    set("name", "fleet" + System.nanoTime());
    set("bootstrap-servers", servers());
    set("partitions", "2");
    set("deep-storage", deepStorage().toString());
    set("state-dir", folder.resolve("state").toString());
    set("publish-period", "PT1S");
    set("commit-interval", "PT0.2S");
    overrides.forEach(this::set);
    restart();
  }

  static String servers() {
    return BROKER.get().address();
  }

  void set(String key, String value) {
    settings.put("millrace." + key, value);
  }

  /** Stops every service, and starts these with the settings as they now are. */
  void restart(Service... services) {
    if (fleet != null) {
      fleet.close();
    }
    FleetSettings parsed =
        new SmallRyeConfigBuilder()
            .withDefaultValues(settings)
            .withMapping(FleetSettings.class)
            .build()
            .getConfigMapping(FleetSettings.class);
    fleet = new Fleet(parsed, new Problems(announced::add), new SimpleMeterRegistry());
    try {
      fleet.connect();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
    fleet.start(List.of(services));
  }

  void startAll() {
    restart(new ConnectorService(), new ParserService(), new RollupService(), new WriterService());
  }

  Fleet fleet() {
    return fleet;
  }

  FleetClient client() {
    return new FleetClient(fleet);
  }

  Admin admin() {
    return fleet.broker().admin();
  }

  Path deepStorage() {
    return folder.resolve("deep");
  }

  String newTopic(int partitions) {
    String name = "gauges" + System.nanoTime();
    Broker.await(admin().createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all());
    return name;
  }

  Ledger awaitLedger(String datasource, Predicate<Ledger> condition) {
    return Checkout.eventually("the ledger of " + datasource)
        .until(() -> client().ledger(datasource).orElseThrow(), condition);
  }

  Ledger awaitPublished(String datasource, long read) {
    return awaitLedger(datasource, ledger -> ledger.read() >= read && ledger.inFlight() == 0);
  }

  Submitter.Accepted submitStream(String spec) {
    return Submitter.forOperator(fleet).streams(spec, null).get(0);
  }

  Submitter.Accepted submitOverApi(String job) {
    return Submitter.forApi(fleet).job(job, List.of(), false);
  }

  /** Stops a stream and moves it, as {@code supervisor reset} does. It stays suspended. */
  void reset(String datasource, Map<Integer, Long> offsets) {
    List<StreamOffsets> topics = suspend(datasource);
    topics.forEach(topic -> topic.moveTo(offsets));
  }

  List<StreamOffsets> suspend(String datasource) {
    fleet.specs().refresh();
    StoredSpec stream = fleet.specs().submission(PipelineId.stream(datasource));
    client().suspend(stream);
    List<StreamOffsets> topics = StreamOffsets.of(fleet, List.of(stream));
    StreamOffsets.awaitStop(fleet, topics);
    return topics;
  }

  /** Runs a batch spec to its end. */
  PipelineState run(String spec) {
    return finish(submitJob(spec));
  }

  PipelineState finish(PipelineId job) {
    return Checkout.eventually("the job to end")
        .until(
            () -> client().latestAttempt(job), account -> account.job().phase() == Job.Phase.ENDED);
  }

  PipelineState edit(String datasource, CatalogUpdate edit) {
    return finish(client().start(MaintenanceTask.of("edit", datasource, null, edit)));
  }

  Catalog catalog(String datasource) throws IOException {
    return new Manifests(fleet.storage()).load(datasource);
  }

  /** Starts a control service for this fleet, in a process of its own. */
  Replica control() {
    return new Replica(
        "control-service", servers(), folder, Map.of("MILLRACE_NAME", fleet.settings().name()));
  }

  /** Starts every service, and returns the connector, which has a process of its own. */
  Replica startWithConnectorApart(Map<String, String> overrides) {
    restart(new ParserService(), new RollupService(), new WriterService());
    return apart("connector-service", overrides);
  }

  /** One of this fleet's services, in a process of its own. */
  Replica apart(String service, Map<String, String> overrides) {
    Map<String, String> environment = new HashMap<>(overrides);
    environment.put("MILLRACE_NAME", fleet.settings().name());
    environment.put("MILLRACE_COMMIT_INTERVAL", settings.get("millrace.commit-interval"));
    // With a name of its own, it gets its partitions back as soon as it has restarted.
    environment.put("MILLRACE_MEMBER_ID", service);
    return new Replica(service, servers(), folder, environment);
  }

  PipelineId submitJob(String spec) {
    return Submitter.forOperator(fleet).job(spec, List.of(), false).id();
  }

  /** Stops every service, and deletes the fleet's topics, changelogs included. */
  void wipeTopics() {
    restart();
    Supplier<Set<String>> own =
        () ->
            Sets.filter(
                Broker.await(admin().listTopics().names()),
                name -> name.startsWith(fleet.settings().name() + "."));
    Broker.await(admin().deleteTopics(own.get()).all());
    Checkout.eventually("the topics to go").until(() -> own.get().isEmpty());
  }

  void awaitProblem(String words) {
    Checkout.eventually("a problem")
        .untilAsserted(() -> assertThat(announced).anyMatch(line -> line.contains(words)));
  }

  Published published(String datasource) throws IOException {
    return Published.read(fleet.storage(), datasource);
  }

  /** Each visible row as its time and its values. */
  List<String> rows(String datasource) throws IOException {
    List<String> rows = new ArrayList<>();
    Published.scan(
        fleet.storage(),
        datasource,
        (time, names, values) -> rows.add(time + " " + Arrays.toString(values)));
    return rows;
  }

  void produce(List<ProducerRecord<byte[], byte[]>> records) {
    try (Producer<byte[], byte[]> producer =
        new KafkaProducer<>(
            fleet.broker().clientConfig(), new ByteArraySerializer(), new ByteArraySerializer())) {
      records.stream().map(producer::send).toList().forEach(Broker::await);
    }
  }

  /** The first committed records of one of the fleet's topics. */
  List<ConsumerRecord<byte[], byte[]>> read(Topic topic, int count) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    try (var consumer = fleet.broker().newConsumer(Map.of("auto.offset.reset", "earliest"))) {
      consumer.assign(
          IntStream.range(0, fleet.topics().partitions(topic))
              .mapToObj(number -> new TopicPartition(fleet.topics().name(topic), number))
              .toList());
      Checkout.eventually(count + " records")
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(200)).forEach(records::add);
                return records.size() >= count;
              });
    }
    return records;
  }

  @Override
  public void close() {
    fleet.close();
  }

  private static EmbeddedBroker startBroker() {
    try {
      Path logs = Path.of("target/broker");
      if (Files.exists(logs)) {
        MoreFiles.deleteRecursively(logs, RecursiveDeleteOption.ALLOW_INSECURE);
      }
      return new EmbeddedBroker(logs, 0, EmbeddedBroker.UNSYNCED);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
