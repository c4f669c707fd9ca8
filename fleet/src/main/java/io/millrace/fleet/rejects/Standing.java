package io.millrace.fleet.rejects;

import static io.millrace.fleet.rejects.JobHistory.NEVER;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.chunk.Framing;
import io.millrace.chunk.Provenance;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells which rejects still stand for an event that is not stored, from what became of the jobs.
 */
public final class Standing {
  /** What can be done about a reject. */
  public enum State {
    REPLAYABLE,
    /**
     * Its job is running, or was the last and failed, or its bytes are not a whole event, or
     * another job may have stored it.
     */
    ONLY_LISTED,
    /**
     * It was replayed, or its job failed or was rolled back, or a later job or a reset read its
     * input again.
     */
    SETTLED
  }

  private final Fleet fleet;
  private final JobHistory jobs;
  private final Rereads rereads;
  private final Map<String, Set<Long>> repeats = new HashMap<>();
  private final Map<String, Map<Long, Long>> storedByReplays = new HashMap<>();
  private final Map<String, SetMultimap<Long, PipelineId>> rejectedByUndone = new HashMap<>();
  private final Map<String, SetMultimap<Long, PipelineId>> rejectedByReplacers = new HashMap<>();
  private final Map<List<String>, List<StoredSpec>> readAgain = new HashMap<>();

  public Standing(Fleet fleet) {
    this.fleet = fleet;
    jobs = new JobHistory(fleet);
    rereads = new Rereads(fleet.resets().refresh().values());
  }

  /** A job of the same datasource that has not ended, whose rejects are therefore not all known. */
  public Optional<PipelineId> otherRunning(PipelineId job) {
    return jobs.of(job.datasource()).stream()
        .filter(other -> !other.id().equals(job) && !jobs.progress(other).isOver())
        .map(StoredSpec::id)
        .findFirst();
  }

  /** The stream or job that first rejected an event. */
  public PipelineId rejecter(Reject reject) {
    return jobs.rejecter(reject);
  }

  /** Those of a datasource's ended jobs without which some reject might stand otherwise. */
  public Set<PipelineId> needed(String datasource, Set<PipelineId> among) {
    return jobs.needed(datasource, among, Suppliers.memoize(() -> rereaders(datasource)));
  }

  /**
   * The jobs whose rows may hold the events that a replay would read. A later job read their input
   * again and rejected those events, but replaced only the intervals that it had rows for.
   */
  public List<CommitPrecondition.Earlier> earlierReaders(String datasource) {
    if (jobs.of(datasource).stream()
        .filter(jobs::hasSucceeded)
        .skip(1)
        .noneMatch(jobs::hasReplaced)) {
      return List.of();
    }
    Set<String> replayable = new HashSet<>();
    SetMultimap<StoredSpec, String> inputs = HashMultimap.create();
    forEachOfSucceeded(
        datasource,
        (reject, offset) -> {
          if (of(reject, offset) == State.REPLAYABLE) {
            replayable.add(reject.input());
          }
          if (jobs.hasReplaced(jobOf(reject)) && undoneAt(reject) == NEVER) {
            inputs.put(jobOf(reject), reject.input());
          }
        });
    inputs.values().retainAll(replayable);
    return jobs.of(datasource).stream()
        .filter(
            earlier ->
                inputs.entries().stream()
                    .anyMatch(
                        read ->
                            earlier.time() < read.getKey().time()
                                && jobs.readsToo(earlier, read.getKey(), read.getValue())))
        .map(
            earlier ->
                new CommitPrecondition.Earlier(
                    requireNonNull(earlier.id().job()), jobs.unreplaced(earlier)))
        .toList();
  }

  /** {@code offset} is that of the reject's last record. */
  public State of(Reject reject, long offset) {
    if (reject.provenance() != null && replayOf(reject, offset).isPresent()) {
      return State.SETTLED;
    }
    StoredSpec job = jobs.find(reject.id());
    if (job != null && !jobs.hasSucceeded(job)) {
      return ofUnfinished(job);
    }
    if (undoneAt(reject) != NEVER
        || isReadAgain(reject, offset, NEVER)
        || (!reject.id().isJob()
            && repeats
                .computeIfAbsent(reject.id().datasource(), this::findRepeats)
                .contains(offset))) {
      return State.SETTLED;
    }
    for (StoredSpec later : readAgainBy(reject)) {
      if (jobs.undoneAt(later) == NEVER) {
        return mayBeGoneFromInput(reject, later) ? State.ONLY_LISTED : State.SETTLED;
      }
    }
    return reject.provenance() == null ? State.ONLY_LISTED : State.REPLAYABLE;
  }

  /** What a replay of a datasource must keep older events out of. */
  public List<Framing.Replacement> replacements(String datasource) {
    return jobs.replacements(datasource);
  }

  /** A replayable reject's provenance, with its past. */
  public Provenance traced(Reject reject, long recordTime) {
    Provenance provenance = requireNonNull(reject.provenance());
    Provenance.Past known = provenance.past();
    if (known != null) {
      return provenance.with(new Provenance.Past(known.rejectedAt(), stillStoredAt(reject)));
    }
    StoredSpec job = jobs.find(reject.id());
    Long storedAt =
        (job == null ? rereads.hasAny(reject.id().datasource()) : jobs.hasReplaced(job))
            ? storedByReplays
                .computeIfAbsent(reject.id().datasource(), this::storedByReplays)
                .get(reject.identity())
            : null;
    return provenance.with(new Provenance.Past(job == null ? recordTime : job.time(), storedAt));
  }

  /**
   * Whether a later job with the same input may not have met the event. If it has no rows where the
   * first job has, the input has probably changed, as a file does that is written anew each day.
   */
  private boolean mayBeGoneFromInput(Reject reject, StoredSpec later) {
    StoredSpec job =
        reject
            .past()
            .flatMap(past -> jobs.at(reject.id().datasource(), past.rejectedAt()))
            .orElse(jobOf(reject));
    return jobs.leavesRowsOf(later, job)
        && !rejectedByReplacers
            .computeIfAbsent(later.id().datasource(), name -> rejectedBy(name, jobs::hasReplaced))
            .containsEntry(reject.identity(), later.id());
  }

  /** What a replay rejects again is still listed from the first time. */
  private State ofUnfinished(StoredSpec job) {
    boolean current =
        !jobs.progress(job).isOver()
            || job.equals(Iterables.getLast(jobs.of(job.id().datasource())));
    return current && !job.id().isReplay() ? State.ONLY_LISTED : State.SETTLED;
  }

  /** The replay that read a reject. One that passed it over counts for nothing after a rollback. */
  private Optional<StoredSpec> replayOf(Reject reject, long offset) {
    return jobs.replays(reject.id().datasource()).stream()
        .filter(replay -> offset < ((JobSpec.Replay) replay).replayBefore())
        .filter(replay -> !jobs.isBefore(undoneAt(reject), replay))
        .filter(replay -> !isReadAgain(reject, offset, replay.time()))
        .filter(
            replay -> readAgainBy(reject).stream().noneMatch(later -> jobs.stoodAt(later, replay)))
        .findFirst();
  }

  /** What a replay rejects again was listed before that replay began. */
  private boolean isReadAgain(Reject reject, long offset, long asOf) {
    StoredSpec job = jobs.find(reject.id());
    long before = job instanceof JobSpec.Replay replay ? replay.replayBefore() : offset + 1;
    return rereads.readsAgain(reject, before, asOf);
  }

  private Set<Long> findRepeats(String datasource) {
    long end = RejectLog.end(fleet);
    return new Repeats(
            () -> new RejectLog(fleet, datasource, 0, end),
            (reject, offset) -> isReadAgain(reject, offset, NEVER))
        .offsets();
  }

  /** When a reject's job was rolled back. What a replay rejects again goes with the first job. */
  private long undoneAt(Reject reject) {
    StoredSpec job = jobs.find(reject.id());
    if (job == null || !job.id().isReplay()) {
      return job == null ? NEVER : jobs.undoneAt(job);
    }
    return rejectedByUndone
        .computeIfAbsent(
            job.id().datasource(), name -> rejectedBy(name, each -> jobs.undoneAt(each) != NEVER))
        .get(reject.identity())
        .stream()
        .map(id -> requireNonNull(jobs.find(id)))
        .filter(first -> jobs.stoodAt(first, job))
        .mapToLong(jobs::undoneAt)
        .min()
        .orElse(NEVER);
  }

  /** For each event, which of some jobs rejected it. */
  private SetMultimap<Long, PipelineId> rejectedBy(String datasource, Predicate<StoredSpec> some) {
    SetMultimap<Long, PipelineId> rejected = HashMultimap.create();
    if (jobs.of(datasource).stream().anyMatch(some)) {
      forEachOfSucceeded(
          datasource,
          (reject, offset) -> {
            if (some.test(jobOf(reject))) {
              rejected.put(reject.identity(), reject.id());
            }
          });
    }
    return rejected;
  }

  /**
   * For each event that a replay has stored, and that may still be visible, that replay's time. A
   * job that reads its file again rejects it again, but replaces only the intervals it has rows
   * for. So does a stream that is reset, and it replaces nothing.
   */
  private Map<Long, Long> storedByReplays(String datasource) {
    Map<Long, Long> stored = new HashMap<>();
    if (jobs.replays(datasource).stream().anyMatch(jobs::isVisible)) {
      forEach(
          datasource,
          rereads.hasAny(datasource),
          (reject, offset) -> {
            if (reject.id().isReplay()) {
              stored.compute(reject.identity(), (same, old) -> stillStoredAt(reject));
            }
            replayOf(reject, offset)
                .filter(jobs::isVisible)
                .ifPresent(replay -> stored.put(reject.identity(), replay.time()));
          });
    }
    return stored;
  }

  private @Nullable Long stillStoredAt(Reject reject) {
    return reject
        .past()
        .map(Provenance.Past::storedAt)
        .filter(time -> jobs.at(reject.id().datasource(), time).filter(jobs::isVisible).isPresent())
        .orElse(null);
  }

  /**
   * The later jobs that read the same input, and so stored the event or rejected it themselves, up
   * to the first that has not been rolled back.
   */
  private List<StoredSpec> readAgainBy(Reject reject) {
    StoredSpec job = jobs.find(reject.id());
    if (job == null) {
      return List.of();
    }
    String input = reject.input();
    return readAgain.computeIfAbsent(
        List.of(job.id().key(), input), key -> readAgainBy(job, input));
  }

  private List<StoredSpec> readAgainBy(StoredSpec job, String input) {
    List<StoredSpec> found = new ArrayList<>();
    for (StoredSpec later : jobs.of(job.id().datasource())) {
      if (later.time() > job.time()
          && jobs.hasReplaced(later)
          && jobs.readsToo(later, job, input)) {
        found.add(later);
        if (jobs.undoneAt(later) == NEVER) {
          break;
        }
      }
    }
    return found;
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
    forEach(datasource, false, visitor);
  }

  private void forEach(String datasource, boolean withStream, ObjLongConsumer<Reject> visitor) {
    try (RejectLog log = new RejectLog(fleet, datasource, 0, RejectLog.end(fleet))) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        StoredSpec job = jobs.find(reject.id());
        if (job == null ? withStream && !reject.id().isJob() : jobs.hasSucceeded(job)) {
          visitor.accept(reject, log.offset());
        }
      }
    }
  }

  private StoredSpec jobOf(Reject reject) {
    return requireNonNull(jobs.find(reject.id()));
  }
}
