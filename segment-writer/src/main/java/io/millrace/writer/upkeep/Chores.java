package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.millrace.catalog.Edit;
import io.millrace.catalog.RefusedEditException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetClient;
import io.millrace.fleet.Problems;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.wire.Chore;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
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
final class Chores implements Runnable {
  private static final Duration REST = Duration.ofSeconds(3);

  private final Fleet fleet;
  private final Ownership ownership;
  private final Predicate<Chore> wanted;
  private final Planner planner;
  private final Set<PipelineId> done = new HashSet<>();

  /** When each chore that has met an outage is next tried. */
  private final Map<PipelineId, Instant> heldUp = new HashMap<>();

  /** Works out a chore's edit, or none if it must wait. */
  interface Planner {
    Optional<Edit> plan(Chore chore) throws IOException;
  }

  Chores(Fleet fleet, Ownership ownership, Predicate<Chore> wanted, Planner planner) {
    this.fleet = fleet;
    this.ownership = ownership;
    this.wanted = wanted;
    this.planner = planner;
  }

  @Override
  public void run() {
    FleetClient client = new FleetClient(fleet);
    List<Chore> chores =
        fleet.chores().recent(fleet.settings().commitInterval()).values().stream()
            .filter(
                chore ->
                    !done.contains(chore.id())
                        && wanted.test(chore)
                        && ownership.owns(chore.id().datasource()))
            .sorted(Comparator.comparingLong(Chore::submittedAt))
            .toList();
    Map<String, Account> accounts = chores.isEmpty() ? Map.of() : fleet.accounts().refresh();
    for (Chore chore : chores) {
      Job job =
          requireNonNull(accounts.getOrDefault(chore.id().key(), Account.empty(chore.id())).job());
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
  private boolean isForgotten(Chore chore) {
    return !fleet.chores().refresh().containsKey(chore.id().key());
  }

  /** Returns whether the catalog has been told how it ends. */
  private boolean carryOut(Chore chore, Job job, FleetClient client) {
    try {
      if (job.failure() != null) {
        throw new RefusedEditException(job.failure());
      }
      if (Instant.now().isBefore(heldUp.getOrDefault(chore.id(), Instant.MIN))) {
        return false;
      }
      Optional<Edit> edit = planner.plan(chore);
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
