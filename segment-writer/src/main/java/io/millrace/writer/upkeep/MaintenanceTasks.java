package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.spec.Redaction;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.RetriableException;

/** Carries out the submitted chores of this writer's datasources, oldest first. */
final class MaintenanceTasks implements Runnable {
  private static final Duration REST = Duration.ofSeconds(3);

  private final Fleet fleet;
  private final Ownership ownership;
  private final Predicate<MaintenanceTask> wanted;
  private final Planner planner;
  private final Set<PipelineId> done = new HashSet<>();

  /** When each chore that has met an outage is next tried. */
  private final Map<PipelineId, Instant> heldUp = new HashMap<>();

  /** Works out a chore's edit, or none if it must wait. */
  interface Planner {
    Optional<CatalogUpdate> plan(MaintenanceTask chore) throws IOException;
  }

  MaintenanceTasks(
      Fleet fleet, Ownership ownership, Predicate<MaintenanceTask> wanted, Planner planner) {
    this.fleet = fleet;
    this.ownership = ownership;
    this.wanted = wanted;
    this.planner = planner;
  }

  @Override
  public void run() {
    FleetClient client = new FleetClient(fleet);
    List<MaintenanceTask> chores =
        fleet.chores().recent(fleet.settings().commitInterval()).values().stream()
            .filter(
                chore ->
                    !done.contains(chore.id())
                        && wanted.test(chore)
                        && ownership.owns(chore.id().datasource()))
            .sorted(Comparator.comparingLong(MaintenanceTask::submittedAt))
            .toList();
    Map<String, PipelineState> accounts = chores.isEmpty() ? Map.of() : fleet.accounts().refresh();
    for (MaintenanceTask chore : chores) {
      Job job =
          requireNonNull(
              accounts.getOrDefault(chore.id().key(), PipelineState.empty(chore.id())).job());
      if (job.phase() != Job.Phase.PLANNING || isForgotten(chore) || carryOut(chore, job, client)) {
        done.add(chore.id());
      }
    }
    for (PipelineId id : List.copyOf(heldUp.keySet())) {
      if (done.contains(id) || !ownership.owns(id.datasource())) {
        heldUp.remove(id);
        fleet.problems().clear(subject(id));
      }
    }
    done.removeIf(id -> !fleet.chores().values().containsKey(id.key()));
  }

  /** One that was forgotten since it was listed has no account, and so looks new. */
  private boolean isForgotten(MaintenanceTask chore) {
    return !fleet.chores().refresh().containsKey(chore.id().key());
  }

  /** Returns whether the catalog has been told how it ends. */
  private boolean carryOut(MaintenanceTask chore, Job job, FleetClient client) {
    try {
      if (job.failure() != null) {
        throw new RefusedUpdateException(job.failure());
      }
      if (Instant.now().isBefore(heldUp.getOrDefault(chore.id(), Instant.MIN))) {
        return false;
      }
      Optional<CatalogUpdate> edit = planner.plan(chore);
      edit.ifPresent(each -> client.propose(chore.id(), each));
      return edit.isPresent();
    } catch (RetriableException | CancellationException e) {
      return false;
    } catch (IOException | RuntimeException e) {
      if (!ownership.owns(chore.id().datasource())) {
        return false;
      }
      if (Throwables.getCausalChain(e).stream().anyMatch(OutageException.class::isInstance)) {
        heldUp.put(chore.id(), Instant.now().plus(REST));
        fleet.problems().retrying(subject(chore.id()), e);
        return false;
      }
      client.report(
          new Report.Refused(chore.id(), Counts.NONE, Redaction.of(Problems.describe(e))));
      return true;
    }
  }

  private static String subject(PipelineId chore) {
    return "task " + chore.job() + " of " + chore.datasource();
  }
}
