package io.millrace.writer.upkeep;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Comparators;
import com.google.common.collect.ListMultimap;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Positions;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.druid.MetadataStores;
import io.millrace.fleet.inputs.StreamInput;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.metadata.Adoption;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sets a writer's maintenance tasks and background work going. */
public final class UpkeepService {
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final Duration SLOWEST_ROUND = Duration.ofSeconds(10);
  private static final Duration DRUID_PERIOD = Duration.ofMillis(500);
  private static final int THREADS = 3;

  private final Fleet fleet;
  private final FleetSettings.Upkeep settings;
  private final Lifecycle timers;
  private final Ownership ownership;
  private final @Nullable DruidPublisher druid;
  private final Compactor compactor;
  private final Housekeeper housekeeper;
  private final Rounds rounds;

  public UpkeepService(Fleet fleet, Ownership ownership) {
    this.fleet = fleet;
    this.ownership = ownership;
    settings = fleet.settings().upkeep();
    timers = fleet.lifecycle();
    Catalogs catalogs = fleet.catalogs();
    DeepStorage storage = fleet.storage();
    druid = druid(fleet).map(timers::own).orElse(null);
    SegmentMerger merger = new SegmentMerger(storage, catalogs, fleet.settings(), fleet.metrics());
    compactor = new Compactor(merger, catalogs, fleet.client(), ownership, druid, fleet.clock());
    housekeeper =
        new Housekeeper(settings, catalogs, storage, fleet.client(), druid, fleet.clock());
    rounds =
        new Rounds(
            ownership,
            fleet.specs(),
            fleet.states(),
            catalogs,
            fleet.problems(),
            fleet.brokerHealth());
  }

  /** Empty if no Druid is attached. */
  public static Optional<DruidPublisher> druid(Fleet fleet) {
    return MetadataStores.of(fleet.settings())
        .map(
            store ->
                new DruidPublisher(
                    store,
                    fleet.settings(),
                    fleet.catalogs(),
                    fleet.storage(),
                    fleet.realtimeServers(),
                    fleet.clock()));
  }

  /** Whether the attached Druid, if there is one, can be given a stream's unpublished rows. */
  public boolean allowsLive(String datasource) {
    return druid == null || druid.allowsLive(datasource);
  }

  /** Without {@code background}, it does only what it is asked to. */
  public void start(boolean background) {
    Duration prompt = fleet.settings().commitInterval();
    Duration round =
        Collections.min(
            List.of(
                SLOWEST_ROUND,
                settings.settleAfter(),
                settings.keepCompacted(),
                settings.keepReplaced()));
    Predicate<MaintenanceTask> isCompaction = MaintenanceTask.Compact.class::isInstance;
    MaintenanceTasks updates = tasks();
    timers.every(
        "maintenance tasks", prompt, () -> updates.run(prompt, isCompaction.negate(), this::plan));
    MaintenanceTasks compactions = tasks();
    Pace merges = new Pace(round, fleet.clock());
    Pace sweeps = new Pace(settings.orphanAge().dividedBy(4), fleet.clock());
    // One thread compacts and sweeps, so that neither can undo the other's work.
    timers.every(
        "compaction",
        prompt,
        () -> {
          compactions.run(prompt, isCompaction, compactor::plan);
          if (background && settings.compaction() && merges.isDue()) {
            rounds.run(
                "compaction",
                SECOND,
                Runnable::run,
                name -> compactor.background(name, settings.settleAfter()));
          }
          if (background && sweeps.isDue()) {
            rounds.run("sweep", SECOND, Runnable::run, housekeeper::sweep);
          }
        });
    timers.every("moving rejects", SECOND, () -> fleet.rejectsUpgrade().run(ownership::owns));
    if (background) {
      startHousekeeping(
          round, Comparators.min(SLOWEST_ROUND, Comparators.max(prompt, settings.keepTasks())));
    }
  }

  private void startHousekeeping(Duration tidyPeriod, Duration retirePeriod) {
    every(
        "catalog upkeep",
        SECOND,
        name -> housekeeper.noteSpec(name, fleet.specs().knownStream(name).orElse(null)));
    every("retention", Comparators.max(SECOND, tidyPeriod), housekeeper::tidy);
    RejectKeeper rejects =
        new RejectKeeper(
            settings.keepRejects(),
            fleet.catalogs(),
            fleet.storage(),
            fleet.client(),
            fleet.clock());
    every("rejects", Comparators.max(SECOND, tidyPeriod), rejects::run);
    Executor threads = threads();
    timers.every("noting offsets", SLOWEST_ROUND, () -> noteStarts(threads));
    Retirement retirement =
        new Retirement(
            fleet.specs(),
            fleet.maintenanceTasks(),
            fleet.states(),
            fleet.broker(),
            fleet.topics(),
            ownership);
    timers.every(
        "forgetting tasks",
        retirePeriod,
        () -> {
          // Moving an earlier release's rejects takes the history of its jobs.
          if (fleet.rejectsUpgrade().isDone()) {
            retirement.run(fleet.clock().instant().minus(settings.keepTasks()));
          }
        });
    HandOffs handOffs =
        new HandOffs(
            fleet.catalogs(),
            druid == null ? HandOffs.Druid.NONE : druid::lacks,
            fleet.client()::propose,
            fleet.clock());
    every("hand-off", SECOND, handOffs::run);
    if (druid != null) {
      every("publishing to Druid", DRUID_PERIOD, druid::sync);
      every("replaced segments", SLOWEST_ROUND, druid::retire);
    }
  }

  private void every(String activity, Duration period, Rounds.Work work) {
    Executor threads = threads();
    timers.every(
        activity,
        period,
        () -> rounds.run(activity, Comparators.min(period, SECOND), threads, work));
  }

  private void noteStarts(Executor threads) {
    List<StreamSpec> streams =
        fleet.specs().activeStreams().stream()
            .filter(stream -> !stream.relayed() && ownership.owns(stream.id().datasource()))
            .toList();
    Map<String, Checkpoint> checkpoints =
        streams.isEmpty() ? Map.of() : fleet.checkpoints().refresh();
    ListMultimap<String, Positions> read = ArrayListMultimap.create();
    for (StreamInput input : fleet.streamOffsets().inputs(streams)) {
      read.put(input.stream().id().datasource(), input.positions(input.checkpointed(checkpoints)));
    }
    rounds.run("offsets", SECOND, threads, name -> housekeeper.noteStarts(name, read.get(name)));
  }

  private MaintenanceTasks tasks() {
    return new MaintenanceTasks(
        fleet.maintenanceTasks(), fleet.client(), ownership, fleet.problems(), fleet.clock());
  }

  /** Each activity has its own, of which a datasource that hangs can hold only one. */
  private Executor threads() {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            THREADS,
            new ThreadFactoryBuilder().setNameFormat("millrace-upkeep-%d").setDaemon(true).build());
    timers.own(threads::shutdownNow);
    return threads;
  }

  private Optional<CatalogUpdate> plan(MaintenanceTask task) throws IOException {
    if (druid != null
        && task instanceof MaintenanceTask.Update known
        && known.update() instanceof CatalogUpdate.Kill kill) {
      try {
        druid.requireReleased(task.id().datasource(), kill.interval());
      } catch (IOException | UncheckedIOException e) {
        throw new OutageException(e);
      }
    }
    if (task instanceof MaintenanceTask.Update known) {
      return Optional.of(known.update());
    }
    if (druid == null) {
      throw new RefusedUpdateException("no Druid is attached; set millrace.druid.metadata-url");
    }
    return Optional.of(Adoption.of(druid.store(), task.id().datasource()));
  }

  /**
   * Lets something happen once in a period. The first is short, so that a writer that restarts
   * often still gets to it.
   */
  private static final class Pace {
    private final Duration period;
    private final Clock clock;
    private Instant next;

    Pace(Duration period, Clock clock) {
      this.clock = clock;
      this.period = period;
      next = clock.instant().plus(Collections.min(List.of(period, Duration.ofMinutes(5))));
    }

    boolean isDue() {
      boolean due = clock.instant().isAfter(next);
      next = due ? clock.instant().plus(period) : next;
      return due;
    }
  }
}
