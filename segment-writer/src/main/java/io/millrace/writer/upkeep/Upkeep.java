package io.millrace.writer.upkeep;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.metadata.Adoption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts a writer's background work. */
public record Upkeep(Fleet fleet, Ownership ownership, @Nullable DruidPublisher mirroring) {
  private static final Duration SLOWEST_ROUND = Duration.ofSeconds(10);
  private static final Duration MIRROR_PERIOD = Duration.ofMillis(500);

  public Upkeep(Fleet fleet, Ownership ownership) {
    this(fleet, ownership, DruidPublisher.of(fleet).map(fleet::own).orElse(null));
  }

  /** Without {@code background}, it does only what it is asked to. */
  public void start(boolean background) {
    FleetSettings.Upkeep settings = fleet.settings().upkeep();
    Duration period = Ownership.HOUSEKEEPING_PERIOD;
    Duration prompt = fleet.settings().commitInterval();
    Compactor compactor = new Compactor(fleet, ownership, mirroring);
    Predicate<MaintenanceTask> isCompaction = MaintenanceTask.Compact.class::isInstance;
    fleet.every(
        "chores",
        prompt,
        new MaintenanceTasks(fleet, ownership, isCompaction.negate(), this::plan));

    // One thread compacts and sweeps, so that neither can undo the other's work.
    Housekeeper housekeeper = new Housekeeper(fleet, ownership, mirroring);
    MaintenanceTasks compactions =
        new MaintenanceTasks(fleet, ownership, isCompaction, compactor::plan);
    Duration round =
        Collections.min(
            List.of(
                SLOWEST_ROUND,
                settings.settleAfter(),
                settings.keepCompacted(),
                settings.keepReplaced()));
    Pace merges = new Pace(round);
    Pace sweeps = new Pace(settings.orphanAge().dividedBy(4));
    fleet.every(
        "compaction",
        prompt,
        () -> {
          compactions.run();
          if (background && settings.compaction() && merges.isDue()) {
            ownership.forEach("compaction", period, compactor::background);
          }
          if (background && sweeps.isDue()) {
            ownership.forEach("sweep", period, housekeeper::sweep);
          }
        });
    if (!background) {
      return;
    }
    Pace tidying = new Pace(round);
    fleet.every(
        "housekeeping",
        period,
        () -> {
          ownership.forEach("catalog upkeep", period, housekeeper::noteSpec);
          if (tidying.isDue()) {
            ownership.forEach("retention", period, housekeeper::tidy);
          }
        });
    Retirement retirement = new Retirement(fleet);
    fleet.every(
        "forgetting tasks",
        Collections.min(
            List.of(SLOWEST_ROUND, Collections.max(List.of(prompt, settings.keepTasks())))),
        () -> ownership.forEach("forgetting tasks", period, retirement::run));
    fleet.every("noting offsets", SLOWEST_ROUND, housekeeper::noteStarts);
    if (mirroring != null) {
      startMirroring(mirroring);
    }
  }

  private void startMirroring(DruidPublisher druid) {
    fleet.every(
        "Druid",
        MIRROR_PERIOD,
        () -> ownership.forEach("publishing to Druid", MIRROR_PERIOD, druid::sync));
    // On a thread of its own, so that a Coordinator that does not answer delays no segment.
    fleet.every(
        "Druid's replaced segments",
        SLOWEST_ROUND,
        () -> ownership.forEach("replaced segments", Ownership.HOUSEKEEPING_PERIOD, druid::retire));
  }

  private Optional<CatalogUpdate> plan(MaintenanceTask chore) throws IOException {
    if (mirroring != null
        && chore instanceof MaintenanceTask.Update task
        && task.update() instanceof CatalogUpdate.Kill kill) {
      try {
        mirroring.requireReleased(chore.id().datasource(), kill.interval());
      } catch (IOException | UncheckedIOException e) {
        throw new OutageException(e);
      }
    }
    if (chore instanceof MaintenanceTask.Update task) {
      return Optional.of(task.update());
    }
    if (mirroring == null) {
      throw new RefusedUpdateException("no Druid is attached; set millrace.druid.metadata-url");
    }
    return Optional.of(Adoption.of(mirroring.store(), chore.id().datasource()));
  }

  /**
   * Lets something happen once in a period. The first is short, so that a writer that restarts
   * often still gets to it.
   */
  private static final class Pace {
    private final Duration period;
    private Instant next;

    Pace(Duration period) {
      this.period = period;
      next = Instant.now().plus(Collections.min(List.of(period, Duration.ofMinutes(5))));
    }

    boolean isDue() {
      boolean due = Instant.now().isAfter(next);
      next = due ? Instant.now().plus(period) : next;
      return due;
    }
  }
}
