package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.Problems;
import io.millrace.spec.Redaction;
import java.io.IOException;
import java.time.Clock;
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

/** Carries out the maintenance tasks of this writer's datasources, oldest first. */
final class MaintenanceTasks {
  private final Table<MaintenanceTask> tasks;
  private final FleetClient client;
  private final Ownership ownership;
  private final Problems problems;
  private final Clock clock;
  private final Set<PipelineId> done = new HashSet<>();
  private final Map<PipelineId, Outage> heldUp = new HashMap<>();

  /** Works out a task's update, or none if it must wait. */
  interface Planner {
    Optional<CatalogUpdate> plan(MaintenanceTask task) throws IOException;
  }

  private record Outage(int failures, Instant nextTry) {}

  MaintenanceTasks(
      Table<MaintenanceTask> tasks,
      FleetClient client,
      Ownership ownership,
      Problems problems,
      Clock clock) {
    this.tasks = tasks;
    this.client = client;
    this.ownership = ownership;
    this.problems = problems;
    this.clock = clock;
  }

  /** It looks at the tasks as they were at most {@code age} ago. */
  void run(Duration age, Predicate<MaintenanceTask> wanted, Planner planner) {
    List<MaintenanceTask> due =
        tasks.recent(age).values().stream()
            .filter(
                task ->
                    !done.contains(task.id())
                        && wanted.test(task)
                        && ownership.owns(task.id().datasource()))
            .sorted(Comparator.comparingLong(MaintenanceTask::submittedAt))
            .toList();
    for (MaintenanceTask task : due) {
      Job job = requireNonNull(client.state(task.id()).job());
      if (job.phase() != Job.Phase.PLANNING || isForgotten(task) || carryOut(task, job, planner)) {
        done.add(task.id());
      }
    }
    for (PipelineId id : List.copyOf(heldUp.keySet())) {
      if (done.contains(id) || !ownership.owns(id.datasource())) {
        heldUp.remove(id);
        problems.clear(subject(id));
      }
    }
    done.removeIf(id -> !tasks.values().containsKey(id.key()));
  }

  /** One that was forgotten since it was listed is not in the ledger, and so looks new. */
  private boolean isForgotten(MaintenanceTask task) {
    return !tasks.refresh().containsKey(task.id().key());
  }

  /** Returns whether the coordinator has been told how it ends. */
  private boolean carryOut(MaintenanceTask task, Job job, Planner planner) {
    Outage outage = heldUp.getOrDefault(task.id(), new Outage(0, Instant.MIN));
    try {
      if (job.failure() != null) {
        throw new RefusedUpdateException(job.failure());
      }
      Optional<CatalogUpdate> update =
          clock.instant().isBefore(outage.nextTry) ? Optional.empty() : planner.plan(task);
      update.ifPresent(each -> client.propose(task.id(), each));
      return update.isPresent();
    } catch (RetriableException | CancellationException e) {
      return false;
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      if (!ownership.owns(task.id().datasource())) {
        return false;
      }
      if (Throwables.getCausalChain(e).stream().anyMatch(OutageException.class::isInstance)) {
        int failures = outage.failures + 1;
        heldUp.put(task.id(), new Outage(failures, clock.instant().plus(Backoff.after(failures))));
        problems.retrying(subject(task.id()), e);
        return false;
      }
      client.report(new Report.Refused(task.id(), Counts.NONE, Redaction.of(Problems.describe(e))));
      return true;
    }
  }

  private static String subject(PipelineId task) {
    return "task " + task.job() + " of " + task.datasource();
  }
}
