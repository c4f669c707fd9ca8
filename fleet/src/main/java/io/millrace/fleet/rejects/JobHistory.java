package io.millrace.fleet.rejects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Specs;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.pipeline.Source;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What has become of the jobs that the fleet remembers, at one moment. */
final class JobHistory {
  static final long NEVER = Long.MAX_VALUE;

  private final Specs specs;
  private final Map<PipelineId, Submission> submissions = new HashMap<>();
  private final Map<String, Account> accounts;
  private final ListMultimap<String, Submission> jobs = ArrayListMultimap.create();
  private final ListMultimap<String, Submission> replays = ArrayListMultimap.create();
  private final Set<PipelineId> withdrawn = new HashSet<>();
  private final Map<PipelineId, Boolean> foundOtherEvents = new HashMap<>();

  JobHistory(Fleet fleet) {
    specs = fleet.specs();
    List<Submission> all =
        specs.refresh().stream()
            .filter(each -> each.id().isJob())
            .sorted(Comparator.comparingLong(Submission::time))
            .toList();
    accounts = Map.copyOf(fleet.accounts().refresh());
    // A job that was forgotten meanwhile has no account, and would seem to be running.
    specs.refresh();
    for (Submission job : Iterables.filter(all, each -> specs.known(each.id()) != null)) {
      submissions.put(job.id(), job);
      jobs.put(job.id().datasource(), job);
    }
    jobs.keySet().forEach(this::sortReplays);
  }

  /** Oldest first. */
  List<Submission> of(String datasource) {
    return jobs.get(datasource);
  }

  /** Those that {@link #hasSucceeded have succeeded}, oldest first. */
  List<Submission> replays(String datasource) {
    return replays.get(datasource);
  }

  @Nullable Submission find(PipelineId id) {
    return submissions.get(id);
  }

  /** A replay that was rolled back counts as one that failed. */
  boolean hasSucceeded(Submission job) {
    return progress(job).hasSucceeded() && !withdrawn.contains(job.id());
  }

  boolean hasReplaced(Submission job) {
    return !job.id().isReplay() && hasSucceeded(job) && !progress(job).append();
  }

  long undoneAt(Submission job) {
    return requireNonNullElse(progress(job).undoneAt(), NEVER);
  }

  /** Nothing is rolled back while a replay runs, so its end tells as much as its start. */
  boolean isBefore(long undoneAt, Submission replay) {
    return undoneAt < requireNonNullElse(progress(replay).endedAt(), NEVER);
  }

  boolean stoodAt(Submission job, Submission replay) {
    return job.time() < replay.time() && !isBefore(undoneAt(job), replay);
  }

  /** Whether one job reads an input that another has read. */
  boolean readsToo(Submission one, Submission other, String input) {
    return source(one).equals(source(other))
        || source(one).parts().stream().anyMatch(part -> part.includes(input));
  }

  /**
   * Whether a job hid nothing, although one before it had rows from the same source. The source has
   * then probably changed, as a file does that is written anew each day.
   */
  boolean foundOtherEvents(Submission job) {
    return foundOtherEvents.computeIfAbsent(
        job.id(),
        id ->
            counts(job).get(Counter.SEGMENTS_HIDDEN) == 0
                && of(id.datasource()).stream()
                    .filter(earlier -> earlier.time() < job.time() && isVisible(earlier))
                    .anyMatch(earlier -> source(earlier).equals(source(job))));
  }

  /** Whether some of its segments have been neither replaced nor dropped. */
  boolean isVisible(Submission job) {
    Counts counts = counts(job);
    return undoneAt(job) == NEVER
        && counts.get(Counter.SEGMENTS_SUPERSEDED) < counts.get(Counter.SEGMENTS_STORED);
  }

  Job progress(Submission job) {
    return requireNonNull(account(job).job());
  }

  Counts counts(Submission job) {
    return account(job).counts();
  }

  /**
   * A rollback of a replay takes with it those that ran since, which went by what it had read. They
   * have no rows, or it would have been refused.
   */
  private void sortReplays(String datasource) {
    long lastUndone = Long.MIN_VALUE;
    for (Submission job : jobs.get(datasource)) {
      if (job.id().isReplay() && progress(job).hasSucceeded()) {
        lastUndone = Math.max(lastUndone, requireNonNullElse(progress(job).undoneAt(), lastUndone));
        if (isBefore(lastUndone, job)) {
          replays.put(datasource, job);
        } else {
          withdrawn.add(job.id());
        }
      }
    }
  }

  private Source source(Submission job) {
    return specs.pipeline(job).source();
  }

  private Account account(Submission job) {
    return accounts.getOrDefault(job.id().key(), Account.empty(job.id()));
  }
}
