package io.millrace.fleet;

import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.Catalogs;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Identity;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Reset;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.fleet.streams.StreamsApp;
import io.millrace.plugin.Plugins;
import io.millrace.source.ConnectorContext;
import io.millrace.storage.CheckedStorage;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import java.time.Clock;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One process's part in the fleet: its clients, its background work and its problems. */
public final class Fleet implements AutoCloseable {
  public static final String STORAGE = "deep storage";

  private static final String BROKER = "broker";
  private static final String UPGRADE = "upgrade";
  private static final Duration WATCH_PERIOD = Duration.ofSeconds(3);
  private static final Duration STORAGE_WATCH_PERIOD = Duration.ofSeconds(10);
  private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);

  private final FleetSettings settings;
  private final Problems problems;
  private final Broker broker;
  private final Table<StoredSpec> submissions;
  private final Table<PipelineState> accounts;
  private final Table<Checkpoint> checkpoints;
  private final Table<MaintenanceTask> chores;
  private final Table<Identity> identities;
  private final Table<Reset> resets;
  private final SharedStatus notices;
  private final Specs specs;
  private final StreamTopics streamTopics;
  private final Plugins plugins;
  private final Supplier<Catalogs> catalogs;
  private final Supplier<CheckedStorage> storage;
  private final MeterRegistry metrics;
  private final Set<StreamsApp> apps = ConcurrentHashMap.newKeySet();
  private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(
          8, new ThreadFactoryBuilder().setNameFormat("millrace-timer-%d").setDaemon(true).build());
  private volatile @Nullable Topics topics;
  private volatile boolean started;
  private volatile boolean closing;

  public Fleet(FleetSettings settings, Problems problems, MeterRegistry metrics) {
    this.settings = settings;
    plugins = Plugins.in(settings.pluginsDir());
    this.metrics = metrics;
    this.problems = problems;
    broker = own(new Broker(settings));
    submissions = table(Topic.SPECS, value -> (StoredSpec) Frame.decode(value).message());
    accounts = table(Topic.LEDGER, value -> Json.read(value, PipelineState.class));
    checkpoints = table(Topic.CHECKPOINTS, value -> Json.read(value, Checkpoint.class));
    specs = new Specs(submissions, problems, plugins);
    streamTopics = own(new StreamTopics(this));
    identities = table(Topic.IDENTITIES, value -> Json.read(value, Identity.class));
    resets = table(Topic.RESETS, value -> Json.read(value, Reset.class));
    storage = Suppliers.memoize(this::openCheckedStorage);
    catalogs = Suppliers.memoize(() -> new Catalogs(storage.get()));
    chores = table(Topic.CHORES, value -> Json.read(value, MaintenanceTask.class));
    notices =
        new SharedStatus(
            this, table(Topic.NOTICES, value -> Json.read(value, SharedStatus.Notice.class)));
  }

  /** Throws {@link IllegalArgumentException} if the settings name no storage that can be used. */
  public static DeepStorage openStorage(FleetSettings settings) {
    return StorageProvider.open(
        settings.deepStorage(), settings.storage(), Plugins.in(settings.pluginsDir()).loaders());
  }

  /** Waits for the broker, for as long as it takes, and creates the fleet's topics. */
  public void connect() throws InterruptedException {
    while (topics == null) {
      try {
        Topics found = Topics.ensure(broker, settings);
        awaitEarlierRelease();
        StaleState.clear(broker, settings);
        topics = found;
        problems.clear(BROKER);
      } catch (TopicExistsException | UnknownTopicOrPartitionException e) {
        LOG.debug("the topics are still being created", e);
        Thread.sleep(200);
      } catch (KafkaException e) {
        reportBroker(e);
        Thread.sleep(1_000);
      }
    }
  }

  /** Starts services on a connected fleet. */
  public void start(Iterable<? extends Service> services) {
    services.forEach(service -> service.start(this));
    every("disk", WATCH_PERIOD, new DiskWatch(settings, problems, apps));
    metrics.gauge("millrace.problems", problems, each -> each.current().size());
    metrics.gauge(
        "millrace.state.bytes", this, fleet -> DiskWatch.bytesUnder(fleet.settings.stateDir()));
    every("broker watch", WATCH_PERIOD, this::watchBroker);
    every("notices", WATCH_PERIOD, notices::share);
    started = true;
  }

  /** Runs a Streams application until it, or the fleet, is closed. */
  public StreamsApp run(AppSpec spec) {
    StreamsApp app = new StreamsApp(this, spec, timers, apps::remove);
    apps.add(app);
    app.setPaused(problems.current().containsKey(DiskWatch.SUBJECT));
    app.start();
    return app;
  }

  /** Repeats a task. While it fails, that is one of the process's problems. */
  public void every(String subject, Duration period, Runnable task) {
    Runnable guarded =
        () -> {
          try {
            task.run();
            problems.clear(subject);
          } catch (RuntimeException e) {
            LOG.debug("{} failed", subject, e);
            // When the broker is lost everything times out, and that is said once.
            if (!closing && !(e instanceof RetriableException)) {
              problems.retrying(subject, e);
            }
          }
        };
    var unused =
        timers.scheduleWithFixedDelay(guarded, 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Closes a resource with the fleet, after the applications have stopped. */
  public <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  /** Whether starting has gone as far as it can. Without a broker it waits, which is no failure. */
  public boolean hasStarted() {
    return started || isBrokerLost() || awaitsUpgrade();
  }

  /** False while a shared application's thread is dead, unless a lost broker explains it. */
  public boolean isAlive() {
    return isBrokerLost() || apps.stream().noneMatch(app -> app.spec().shared() && app.hasDied());
  }

  public boolean isBrokerLost() {
    return problems.current().containsKey(BROKER);
  }

  public boolean isClosing() {
    return closing;
  }

  /** Whether the broker answers and every application that all datasources share is working. */
  public boolean isReady() {
    return (started || awaitsUpgrade())
        && !isBrokerLost()
        && apps.stream().allMatch(app -> !app.spec().shared() || app.isWorking());
  }

  public Clock clock() {
    return Clock.systemUTC();
  }

  public FleetSettings settings() {
    return settings;
  }

  public Problems problems() {
    return problems;
  }

  public Broker broker() {
    return broker;
  }

  public Topics topics() {
    Topics known = topics;
    if (known == null) {
      throw new KafkaException("the broker has not been reached yet");
    }
    return known;
  }

  public Plugins plugins() {
    return plugins;
  }

  public Specs specs() {
    return specs;
  }

  public StreamTopics streamTopics() {
    return streamTopics;
  }

  /** What a spec that is sent to the API may reach now. */
  public Access access() {
    return Access.of(settings, ConfigProvider.getConfig(), notices.files());
  }

  /**
   * What a pipeline may use of this process. With no limits on access, a redirect may lead
   * anywhere.
   */
  public ConnectorContext surroundings(@Nullable Access access) {
    return new ConnectorContext(
        this::storage,
        settings::storage,
        plugins,
        host -> access == null || access.allowsHost(host),
        access == null ? file -> {} : access.fileCheck());
  }

  public Table<PipelineState> accounts() {
    return accounts;
  }

  public Table<Checkpoint> checkpoints() {
    return checkpoints;
  }

  public Table<MaintenanceTask> chores() {
    return chores;
  }

  public Table<Reset> resets() {
    return resets;
  }

  public TopicIdentities topicIdentities() {
    return new TopicIdentities(identities, checkpoints);
  }

  public SharedStatus notices() {
    return notices;
  }

  public Catalogs catalogs() {
    return catalogs.get();
  }

  public DeepStorage storage() {
    return storage.get();
  }

  /** Throws {@link UncheckedIOException} unless deep storage answers, and is the fleet's own. */
  public void verifyStorage() {
    Uncheck.run(storage.get().check()::verify);
  }

  public MeterRegistry metrics() {
    return metrics;
  }

  @Override
  public void close() {
    closing = true;
    timers.shutdownNow();
    // A timer may be starting an application.
    if (!Uninterruptibles.awaitTerminationUninterruptibly(timers, Duration.ofSeconds(10))) {
      LOG.debug("closing while a timer still runs");
    }
    StreamsApp.closeAll(List.copyOf(apps));
    for (AutoCloseable resource = resources.poll(); resource != null; resource = resources.poll()) {
      try {
        resource.close();
      } catch (Exception e) {
        LOG.warn("cannot close {}", resource, e);
      }
    }
  }

  /** Only a process that uses deep storage watches it: a parser may have no way to it. */
  private CheckedStorage openCheckedStorage() {
    DeepStorage opened = own(openStorage(settings));
    every(
        STORAGE,
        STORAGE_WATCH_PERIOD,
        () -> {
          if (started && !isBrokerLost()) {
            verifyStorage();
          }
        });
    return new CheckedStorage(opened, new StorageIdentity(opened, identities, accounts));
  }

  private <T> Table<T> table(Topic topic, Function<byte[], T> decoder) {
    return own(new Table<>(broker, topic.nameIn(settings.name()), decoder));
  }

  private void awaitEarlierRelease() throws InterruptedException {
    while (Generation.isEarlierRunning(broker, settings.name())) {
      problems.report(UPGRADE, "waiting for the replicas of an earlier release to stop");
      Thread.sleep(1_000);
    }
    problems.clear(UPGRADE);
  }

  /** Such a replica counts as ready, or a rolling upgrade would never get to the others. */
  private boolean awaitsUpgrade() {
    return problems.current().containsKey(UPGRADE);
  }

  private void watchBroker() {
    try {
      var unused = broker.clusterId();
      problems.clear(BROKER);
    } catch (KafkaException e) {
      reportBroker(e);
    }
  }

  private void reportBroker(KafkaException failure) {
    if (!closing) {
      String cause =
          failure instanceof RetriableException ? "" : " (" + Problems.describe(failure) + ")";
      problems.report(
          BROKER, "cannot reach " + settings.bootstrapServers() + cause + "; waiting for it");
    }
  }
}
