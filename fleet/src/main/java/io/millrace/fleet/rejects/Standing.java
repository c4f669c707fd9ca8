package io.millrace.fleet.rejects;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.hash.Hashing;
import io.millrace.fleet.Fleet;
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
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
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
    /** It was replayed, or its job failed, or a later job read its input again. */
    SETTLED
  }

  private final Fleet fleet;
  private final Map<PipelineId, Submission> submissions = new HashMap<>();
  private final Map<String, Account> accounts;
  private final ListMultimap<String, Submission> jobsByDatasource = ArrayListMultimap.create();
  private final Map<String, Long> replayedBefore = new HashMap<>();
  private final Map<String, Set<Long>> storedByReplays = new HashMap<>();
  private final Map<List<String>, Boolean> readAgain = new HashMap<>();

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
        replayedBefore.merge(job.id().datasource(), job.replayBefore(), Math::max);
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
    if (reject.provenance() != null && offset < replayedBefore.getOrDefault(datasource, 0L)) {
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
    String input = input(reject);
    if (job != null
        && readAgain.computeIfAbsent(
            List.of(job.id().key(), input), key -> readAgainBy(job, input).isPresent())) {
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

  /**
   * The events of files that replays have stored, and that may still be visible. A job that reads
   * such a file again rejects them again, but replaces only the intervals that it has rows for.
   */
  private Set<Long> storedByReplays(String datasource) {
    NavigableMap<Long, Boolean> stillVisible = new TreeMap<>();
    for (Submission job : jobsByDatasource.get(datasource)) {
      if (job.replayBefore() != null && progress(job).hasSucceeded()) {
        Counts counts = account(job).counts();
        stillVisible.putIfAbsent(
            job.replayBefore(),
            counts.get(Counter.SEGMENTS_SUPERSEDED) < counts.get(Counter.SEGMENTS_STORED));
      }
    }
    Set<Long> stored = new HashSet<>();
    if (!stillVisible.containsValue(true)) {
      return stored;
    }
    try (RejectLog log = new RejectLog(fleet, datasource, 0, RejectLog.end(fleet))) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        Submission job = submissions.get(reject.id());
        if (job != null && progress(job).hasSucceeded()) {
          Map.Entry<Long, Boolean> replay = stillVisible.higherEntry(log.offset());
          if (replay != null && replay.getValue()) {
            stored.add(identity(reject));
          } else if (job.replayBefore() != null) {
            stored.remove(identity(reject));
          }
        }
      }
    }
    return stored;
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

  /** A later job that read the same input has stored the event, or has rejected it itself. */
  private Optional<Submission> readAgainBy(Submission job, String input) {
    Source source = fleet.specs().pipeline(job).source();
    return jobsByDatasource.get(job.id().datasource()).stream()
        .filter(later -> later.time() > job.time() && hasReplaced(later))
        .filter(
            later -> {
              Source read = fleet.specs().pipeline(later).source();
              return read.equals(source)
                  || read.parts().stream().anyMatch(part -> part.includes(input));
            })
        .findFirst();
  }

  /** For each input that a job has rejects from, the first later job that read it again. */
  private Set<PipelineId> rereaders(String datasource) {
    Set<List<String>> seen = new HashSet<>();
    Set<PipelineId> rereaders = new HashSet<>();
    try (RejectLog log = new RejectLog(fleet, datasource, 0, RejectLog.end(fleet))) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        Submission job = submissions.get(reject.id());
        if (job != null
            && progress(job).hasSucceeded()
            && seen.add(List.of(job.id().key(), input(reject)))) {
          readAgainBy(job, input(reject)).ifPresent(later -> rereaders.add(later.id()));
        }
      }
    }
    return rereaders;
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
