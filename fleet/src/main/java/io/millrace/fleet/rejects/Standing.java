package io.millrace.fleet.rejects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.Hashing;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.pipeline.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;

/**
 * Tells which rejects still stand for an event that is not stored, from what became of the jobs.
 */
public final class Standing {
  /** What can be done about a reject. */
  public enum State {
    REPLAYABLE,
    /**
     * Its job is running, or was the last and failed, or its bytes are not a whole event, or an
     * earlier replay has stored it.
     */
    ONLY_LISTED,
    /**
     * It was replayed, or its job failed or was rolled back, or a later job read its input again.
     */
    SETTLED
  }

  private static final long NEVER = Long.MAX_VALUE;

  private final Fleet fleet;
  private final Map<PipelineId, Submission> submissions = new HashMap<>();
  private final Map<String, Account> accounts;
  private final ListMultimap<String, Submission> jobsByDatasource = ArrayListMultimap.create();
  private final ListMultimap<String, Submission> replays = ArrayListMultimap.create();
  private final Map<String, Set<Long>> storedByReplays = new HashMap<>();
  private final Map<String, SetMultimap<Long, PipelineId>> rejectedByUndone = new HashMap<>();
  private final Map<List<String>, List<Submission>> readAgain = new HashMap<>();

  public Standing(Fleet fleet) {
    this.fleet = fleet;
    List<Submission> jobs =
        fleet.specs().refresh().stream()
            .filter(each -> each.id().isJob())
            .sorted(Comparator.comparingLong(Submission::time))
            .toList();
    accounts = Map.copyOf(fleet.accounts().refresh());
    // A job that was forgotten meanwhile has no account, and would seem to be running.
    fleet.specs().refresh();
    for (Submission job : Iterables.filter(jobs, each -> fleet.specs().known(each.id()) != null)) {
      submissions.put(job.id(), job);
      jobsByDatasource.put(job.id().datasource(), job);
      if (job.replayBefore() != null && progress(job).hasSucceeded()) {
        replays.put(job.id().datasource(), job);
      }
    }
  }

  /** A job of the same datasource that has not ended, whose rejects are therefore not all known. */
  public Optional<PipelineId> otherRunning(PipelineId job) {
    return jobsByDatasource.get(job.datasource()).stream()
        .filter(other -> !other.id().equals(job) && !progress(other).isOver())
        .map(Submission::id)
        .findFirst();
  }

  /** Those of a datasource's ended jobs without which some reject might stand otherwise. */
  public Set<PipelineId> needed(String datasource, Set<PipelineId> among) {
    Supplier<Set<PipelineId>> rereaders = Suppliers.memoize(() -> rereaders(datasource));
    Set<PipelineId> needed = new HashSet<>();
    boolean afterRunning = false;
    boolean afterRejects = false;
    for (Submission job : jobsByDatasource.get(datasource)) {
      boolean hasRejects = account(job).counts().get(Counter.REJECTED) > 0;
      if (among.contains(job.id())
          && (hasRejects
              || (job.replayBefore() != null && progress(job).hasSucceeded())
              || (hasReplaced(job)
                  && (afterRunning || (afterRejects && rereaders.get().contains(job.id())))))) {
        needed.add(job.id());
      }
      afterRunning |= !progress(job).isOver();
      afterRejects |= hasRejects;
    }
    return needed;
  }

  /** {@code offset} is that of the reject's last record. */
  public State of(Reject reject, long offset) {
    String datasource = reject.id().datasource();
    if (reject.provenance() != null && replayOf(reject, offset).isPresent()) {
      return State.SETTLED;
    }
    Submission job = submissions.get(reject.id());
    if (job != null && !progress(job).hasSucceeded()) {
      // What a replay rejects again is still listed from the first time.
      boolean current =
          !progress(job).isOver()
              || job.equals(Iterables.getLast(jobsByDatasource.get(datasource)));
      return current && job.replayBefore() == null ? State.ONLY_LISTED : State.SETTLED;
    }
    if (undoneAt(reject) != NEVER
        || readAgainBy(reject).stream().anyMatch(later -> undoneAt(later) == NEVER)) {
      return State.SETTLED;
    }
    boolean mayBeStored =
        job != null
            && job.replayBefore() == null
            && !progress(job).append()
            && storedByReplays
                .computeIfAbsent(datasource, this::storedByReplays)
                .contains(identity(reject));
    return reject.provenance() == null || mayBeStored ? State.ONLY_LISTED : State.REPLAYABLE;
  }

  /** The replay that read a reject. One that passed it over counts for nothing after a rollback. */
  private Optional<Submission> replayOf(Reject reject, long offset) {
    return replays.get(reject.id().datasource()).stream()
        .filter(replay -> offset < requireNonNull(replay.replayBefore()))
        .filter(replay -> !isUndoneBefore(undoneAt(reject), replay))
        .filter(replay -> readAgainBy(reject).stream().noneMatch(later -> stoodAt(later, replay)))
        .findFirst();
  }

  /** When a reject's job was rolled back. What a replay rejects again goes with the first job. */
  private long undoneAt(Reject reject) {
    Submission job = submissions.get(reject.id());
    if (job == null || job.replayBefore() == null) {
      return job == null ? NEVER : undoneAt(job);
    }
    return rejectedByUndone
        .computeIfAbsent(job.id().datasource(), this::rejectedByUndone)
        .get(identity(reject))
        .stream()
        .map(id -> requireNonNull(submissions.get(id)))
        .filter(first -> stoodAt(first, job))
        .mapToLong(this::undoneAt)
        .min()
        .orElse(NEVER);
  }

  private long undoneAt(Submission job) {
    return requireNonNullElse(progress(job).undoneAt(), NEVER);
  }

  private boolean stoodAt(Submission job, Submission replay) {
    return job.time() < replay.time() && !isUndoneBefore(undoneAt(job), replay);
  }

  /** Nothing is rolled back while a replay runs, so its end tells as much as its start. */
  private boolean isUndoneBefore(long undoneAt, Submission replay) {
    return undoneAt < requireNonNullElse(progress(replay).endedAt(), NEVER);
  }

  /** For each event, the jobs that rejected it and were rolled back. */
  private SetMultimap<Long, PipelineId> rejectedByUndone(String datasource) {
    SetMultimap<Long, PipelineId> jobs = HashMultimap.create();
    if (jobsByDatasource.get(datasource).stream().anyMatch(job -> undoneAt(job) != NEVER)) {
      forEachOfSucceeded(
          datasource,
          (reject, offset) -> {
            if (undoneAt(jobOf(reject)) != NEVER) {
              jobs.put(identity(reject), reject.id());
            }
          });
    }
    return jobs;
  }

  /**
   * The events of files that replays have stored, and that may still be visible. A job that reads
   * such a file again rejects them again, but replaces only the intervals that it has rows for.
   */
  private Set<Long> storedByReplays(String datasource) {
    Set<Long> stored = new HashSet<>();
    if (replays.get(datasource).stream().anyMatch(this::isVisible)) {
      forEachOfSucceeded(
          datasource,
          (reject, offset) -> {
            if (replayOf(reject, offset).filter(this::isVisible).isPresent()) {
              stored.add(identity(reject));
            } else if (jobOf(reject).replayBefore() != null) {
              stored.remove(identity(reject));
            }
          });
    }
    return stored;
  }

  private boolean isVisible(Submission replay) {
    Counts counts = account(replay).counts();
    return counts.get(Counter.SEGMENTS_SUPERSEDED) < counts.get(Counter.SEGMENTS_STORED);
  }

  private static long identity(Reject reject) {
    return Hashing.farmHashFingerprint64()
        .newHasher()
        .putUnencodedChars(input(reject))
        .putBytes(reject.bytes())
        .hash()
        .asLong();
  }

  private static String input(Reject reject) {
    return reject.origin().replaceFirst("(!.*)?:\\d+$", "");
  }

  /**
   * The later jobs that read the same input, and so stored the event or rejected it themselves, up
   * to the first that has not been rolled back.
   */
  private List<Submission> readAgainBy(Reject reject) {
    Submission job = submissions.get(reject.id());
    if (job == null) {
      return List.of();
    }
    String input = input(reject);
    return readAgain.computeIfAbsent(
        List.of(job.id().key(), input), key -> readAgainBy(job, input));
  }

  private List<Submission> readAgainBy(Submission job, String input) {
    List<Submission> found = new ArrayList<>();
    for (Submission later : jobsByDatasource.get(job.id().datasource())) {
      if (later.time() > job.time() && hasReplaced(later) && readsAgain(later, job, input)) {
        found.add(later);
        if (undoneAt(later) == NEVER) {
          break;
        }
      }
    }
    return found;
  }

  private boolean readsAgain(Submission later, Submission job, String input) {
    Source read = fleet.specs().pipeline(later).source();
    return read.equals(fleet.specs().pipeline(job).source())
        || read.parts().stream().anyMatch(part -> part.includes(input));
  }

  private Set<PipelineId> rereaders(String datasource) {
    Set<PipelineId> rereaders = new HashSet<>();
    forEachOfSucceeded(
        datasource,
        (reject, offset) -> readAgainBy(reject).forEach(later -> rereaders.add(later.id())));
    return rereaders;
  }

  /** Visits the rejects of the jobs that succeeded, each with its offset. */
  private void forEachOfSucceeded(String datasource, ObjLongConsumer<Reject> visitor) {
    try (RejectLog log = new RejectLog(fleet, datasource, 0, RejectLog.end(fleet))) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        Submission job = submissions.get(reject.id());
        if (job != null && progress(job).hasSucceeded()) {
          visitor.accept(reject, log.offset());
        }
      }
    }
  }

  private Submission jobOf(Reject reject) {
    return requireNonNull(submissions.get(reject.id()));
  }

  private boolean hasReplaced(Submission job) {
    return job.replayBefore() == null && progress(job).hasSucceeded() && !progress(job).append();
  }

  private Job progress(Submission job) {
    return requireNonNull(account(job).job());
  }

  private Account account(Submission job) {
    return accounts.getOrDefault(job.id().key(), Account.empty(job.id()));
  }
}
