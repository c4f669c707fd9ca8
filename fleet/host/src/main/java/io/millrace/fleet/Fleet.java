package io.millrace.fleet;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.Catalogs;
import io.millrace.columns.Json;
import io.millrace.fleet.access.Access;
import io.millrace.fleet.access.AccessPolicy;
import io.millrace.fleet.access.ConnectorContexts;
import io.millrace.fleet.admin.ClusterCheck;
import io.millrace.fleet.admin.DruidGuard;
import io.millrace.fleet.admin.OffsetWriter;
import io.millrace.fleet.admin.SpecReader;
import io.millrace.fleet.admin.StreamPreparer;
import io.millrace.fleet.admin.StreamPublisher;
import io.millrace.fleet.admin.StreamSubmitter;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.admin.TaskSubmitter;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.client.SharedStatus;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.health.DiskWatch;
import io.millrace.fleet.health.Probes;
import io.millrace.fleet.health.Startup;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.inputs.TopicIdentities;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.BrokerHealth;
import io.millrace.fleet.kafka.ConditionalWriter;
import io.millrace.fleet.kafka.FollowedTable;
import io.millrace.fleet.kafka.Replicas;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Identity;
import io.millrace.fleet.protocol.LiveStream;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.RejectList;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.fleet.streams.StreamsApps;
import io.millrace.fleet.streams.StreamsFactory;
import io.millrace.fleet.upgrade.EarlierWork;
import io.millrace.fleet.upgrade.OldTopics;
import io.millrace.fleet.upgrade.RejectsUpgrade;
import io.millrace.plugin.Plugins;
import io.millrace.storage.DeepStorage;
import java.time.Clock;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Builds the parts that every process has. Only the classes that wire a service see it: each hands
 * on the parts that its own classes use.
 */
public final class Fleet implements AutoCloseable {
  private static final Duration WATCH_PERIOD = Duration.ofSeconds(3);

  private final FleetSettings settings;
  private final Problems problems;
  private final MeterRegistry metrics;
  private final Clock clock;
  private final Lifecycle lifecycle;
  private final Broker broker;
  private final Topics topics;
  private final BrokerHealth brokerHealth;
  private final Table<PipelineState> states;
  private final Table<Checkpoint> checkpoints;
  private final Table<MaintenanceTask> maintenanceTasks;

  private final FollowedTable<LiveStream> liveStreams;
  private final RealtimeServers realtimeServers;
  private final Specs specs;
  private final FleetClient client;
  private final StreamTopics streamTopics;
  private final TopicIdentities topicIdentities;
  private final StreamOffsets streamOffsets;
  private final SharedStatus sharedStatus;
  private final ConnectorContexts contexts;
  private final StreamsApps apps;
  private final Probes probes;
  private final Startup startup;
  private final FleetStorage storage;
  private final Catalogs catalogs;
  private final Plugins plugins;
  private final RejectsUpgrade rejectsUpgrade;

  public Fleet(FleetSettings settings, Problems problems, MeterRegistry metrics, Clock clock) {
    this.settings = settings;
    this.problems = problems;
    this.metrics = metrics;
    this.clock = clock;
    plugins = Plugins.in(settings.pluginsDir());
    lifecycle = new Lifecycle(problems);
    broker = lifecycle.own(new Broker(settings));
    topics = new Topics(broker, settings);
    brokerHealth = new BrokerHealth(broker, settings.bootstrapServers(), problems, lifecycle);
    startup = new Startup(settings, broker, topics, brokerHealth, problems);

    specs = new Specs(table(Topic.SPECS, Fleet::spec), problems, plugins);
    states = jsonTable(Topic.LEDGER, PipelineState.class);
    checkpoints = jsonTable(Topic.CHECKPOINTS, Checkpoint.class);
    maintenanceTasks = jsonTable(Topic.CHORES, MaintenanceTask.class);

    liveStreams = followed(Topic.LIVE, LiveStream.class);
    realtimeServers = new RealtimeServers(followed(Topic.REALTIME, RealtimeServer.class), clock);
    Table<Identity> identities = jsonTable(Topic.IDENTITIES, Identity.class);
    Table<SharedStatus.Notice> shared = jsonTable(Topic.NOTICES, SharedStatus.Notice.class);
    sharedStatus = new SharedStatus(shared, broker, topics, problems, brokerHealth, clock);
    client =
        new FleetClient(
            broker,
            topics,
            specs,
            states,
            maintenanceTasks,
            new ConditionalWriter(broker, settings.name()),
            clock);

    streamTopics = lifecycle.own(new StreamTopics(broker, topics, specs));
    topicIdentities = new TopicIdentities(identities, checkpoints);
    streamOffsets = new StreamOffsets(specs, streamTopics, checkpoints, topicIdentities);

    BooleanSupplier running = () -> startup.isDone() && !brokerHealth.isLost();
    storage = new FleetStorage(settings, plugins, identities, states, lifecycle, running);
    catalogs = new Catalogs(storage.get());
    rejectsUpgrade =
        new RejectsUpgrade(
            new OldTopics(broker, settings.name()),
            new EarlierWork(states, checkpoints, clock.millis()),
            specs,
            catalogs,
            storage.get(),
            client,
            problems);
    contexts = new ConnectorContexts(settings, storage.get(), plugins);

    StreamsFactory factory =
        new StreamsFactory(settings, broker, topics, checkpoints, problems, metrics, clock);
    BooleanSupplier mustLeave = () -> settings.memberId().isPresent() && !brokerHealth.isLost();
    apps = new StreamsApps(factory, problems, lifecycle, mustLeave);
    probes = new Probes(startup, brokerHealth, apps);
  }

  /** Waits for the broker, for as long as it takes, and creates the fleet's topics. */
  public void connect() throws InterruptedException {
    startup.connect();
  }

  /** Starts services on a connected fleet. */
  public void start(Iterable<? extends Service> services) {
    services.forEach(service -> service.start(this));
    lifecycle.every("disk", WATCH_PERIOD, new DiskWatch(settings, problems, apps));
    metrics.gauge("millrace.problems", problems, each -> each.current().size());
    metrics.gauge("millrace.state.bytes", settings, each -> DiskWatch.bytesUnder(each.stateDir()));
    lifecycle.every("broker watch", WATCH_PERIOD.multipliedBy(2), brokerHealth::probe);
    lifecycle.every("notices", WATCH_PERIOD, sharedStatus::share);
    startup.servicesStarted();
  }

  public FleetSettings settings() {
    return settings;
  }

  public Problems problems() {
    return problems;
  }

  public MeterRegistry metrics() {
    return metrics;
  }

  public Clock clock() {
    return clock;
  }

  public Lifecycle lifecycle() {
    return lifecycle;
  }

  public Broker broker() {
    return broker;
  }

  public Topics topics() {
    return topics;
  }

  public BrokerHealth brokerHealth() {
    return brokerHealth;
  }

  public Table<PipelineState> states() {
    return states;
  }

  public Table<Checkpoint> checkpoints() {
    return checkpoints;
  }

  public Table<MaintenanceTask> maintenanceTasks() {
    return maintenanceTasks;
  }

  public FollowedTable<LiveStream> liveStreams() {
    return liveStreams;
  }

  public RealtimeServers realtimeServers() {
    return realtimeServers;
  }

  public RejectList rejects() {
    return new RejectList(catalogs(), storage());
  }

  public RejectsUpgrade rejectsUpgrade() {
    return rejectsUpgrade;
  }

  public Specs specs() {
    return specs;
  }

  public FleetClient client() {
    return client;
  }

  public StreamTopics streamTopics() {
    return streamTopics;
  }

  public TopicIdentities topicIdentities() {
    return topicIdentities;
  }

  public StreamOffsets streamOffsets() {
    return streamOffsets;
  }

  public SharedStatus sharedStatus() {
    return sharedStatus;
  }

  public ConnectorContexts contexts() {
    return contexts;
  }

  public StreamsApps apps() {
    return apps;
  }

  public Probes probes() {
    return probes;
  }

  public Catalogs catalogs() {
    return catalogs;
  }

  public Plugins plugins() {
    return plugins;
  }

  public DeepStorage storage() {
    return storage.get();
  }

  public FleetStorage fleetStorage() {
    return storage;
  }

  public AccessPolicy accessPolicy() {
    return () -> Access.of(settings, ConfigProvider.getConfig(), sharedStatus.files());
  }

  public OffsetWriter offsetWriter() {
    return new OffsetWriter(broker, topics, checkpoints, topicIdentities, catalogs, client, clock);
  }

  public ClusterCheck clusterCheck() {
    return new ClusterCheck(settings, broker, topics);
  }

  public StreamPublisher streamPublisher() {
    return new StreamPublisher(client, liveStreams, catalogs, clock, StreamPublisher.PATIENCE);
  }

  public Submitters submitters() {
    DruidGuard guard = new DruidGuard(settings, catalogs);
    StreamPreparer preparer = new StreamPreparer(topics, specs, streamOffsets, offsetWriter());
    StreamSubmitter streams =
        new StreamSubmitter(specs, client, clusterCheck(), guard, preparer, clock);
    TaskSubmitter tasks =
        new TaskSubmitter(guard, specs, catalogs, client, streamPublisher(), clock);
    return new Submitters(
        accessPolicy(), access -> new Submitter(new SpecReader(contexts, access), streams, tasks));
  }

  /** Joins the replicas of a service, until the process stops. */
  public Replicas join(String service) {
    return lifecycle.own(
        new Replicas(broker, topics, settings.name() + "." + service + "-replicas"));
  }

  @Override
  public void close() {
    lifecycle.takeLeave();
    lifecycle.stopTimers();
    apps.close();
    lifecycle.close();
  }

  private static StoredSpec spec(byte[] frame) {
    return (StoredSpec) Frame.decode(frame).message();
  }

  private <T> FollowedTable<T> followed(Topic topic, Class<T> type) {
    return lifecycle.own(new FollowedTable<>(broker, topics, topic, type));
  }

  private <T> Table<T> jsonTable(Topic topic, Class<T> type) {
    return table(topic, value -> Json.read(value, type));
  }

  private <T> Table<T> table(Topic topic, Function<byte[], T> decoder) {
    return lifecycle.own(new Table<>(broker, topics, topic, decoder));
  }
}
