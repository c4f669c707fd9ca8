package io.millrace.fleet.rejects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Table;
import com.google.common.collect.TreeRangeMap;
import com.google.common.collect.TreeRangeSet;
import io.millrace.chunk.Framing;
import io.millrace.columns.Interval;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Coverage;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.pipeline.Source;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What has become of the jobs that the fleet remembers, at one moment. */
final class JobHistory {
  static final long NEVER = Long.MAX_VALUE;

  private final Specs specs;
  private final Map<PipelineId, StoredSpec> submissions = new HashMap<>();
  private final Map<String, PipelineState> accounts;
  private final ListMultimap<String, StoredSpec> jobs = ArrayListMultimap.create();
  private final ListMultimap<String, StoredSpec> replays = ArrayListMultimap.create();
  private final Table<String, Long, StoredSpec> byTime = HashBasedTable.create();
  private final Set<PipelineId> withdrawn = new HashSet<>();
  private final Map<PipelineId, RangeSet<Long>> ranges = new HashMap<>();
  private final Map<PipelineId, Boolean> reindexed = new HashMap<>();

  JobHistory(Fleet fleet) {
    specs = fleet.specs();
    List<StoredSpec> all =
        specs.refresh().stream()
            .filter(each -> each.id().isJob())
            .sorted(Comparator.comparingLong(StoredSpec::time))
            .toList();
    accounts = Map.copyOf(fleet.accounts().refresh());
    // A job that was forgotten meanwhile has no account, and would seem to be running.
    specs.refresh();
    for (StoredSpec job : Iterables.filter(all, each -> specs.known(each.id()) != null)) {
      submissions.put(job.id(), job);
      jobs.put(job.id().datasource(), job);
      byTime.row(job.id().datasource()).putIfAbsent(job.time(), job);
    }
    jobs.keySet().forEach(this::sortReplays);
  }

  /** Oldest first. */
  List<StoredSpec> of(String datasource) {
    return jobs.get(datasource);
  }

  /** Those that {@link #hasSucceeded have succeeded}, oldest first. */
  List<StoredSpec> replays(String datasource) {
    return replays.get(datasource);
  }

  @Nullable StoredSpec find(PipelineId id) {
    return submissions.get(id);
  }

  /** A replay that was rolled back counts as one that failed. */
  boolean hasSucceeded(StoredSpec job) {
    return progress(job).hasSucceeded() && !withdrawn.contains(job.id());
  }

  boolean hasReplaced(StoredSpec job) {
    return !job.id().isReplay() && hasSucceeded(job) && !progress(job).append();
  }

  long undoneAt(StoredSpec job) {
    return requireNonNullElse(progress(job).undoneAt(), NEVER);
  }

  /** Nothing is rolled back while a replay runs, so its end tells as much as its start. */
  boolean isBefore(long undoneAt, StoredSpec replay) {
    return undoneAt < requireNonNullElse(progress(replay).endedAt(), NEVER);
  }

  boolean stoodAt(StoredSpec job, StoredSpec replay) {
    return job.time() < replay.time() && !isBefore(undoneAt(job), replay);
  }

  /** Whether one job reads an input that another has read. */
  boolean readsToo(StoredSpec one, StoredSpec other, String input) {
    return source(one).equals(source(other))
        || source(one).parts().stream().anyMatch(part -> part.includes(input));
  }

  /** Whether a job may have left rows of an earlier one in place, where it had none of its own. */
  boolean leavesRowsOf(StoredSpec job, StoredSpec earlier) {
    return isVisible(earlier)
        && !(coverage(job).exact() && ranges(job).enclosesAll(ranges(earlier)));
  }

  /** What jobs have replaced by rows from outside the datasource. */
  List<Framing.Replacement> replacements(String datasource) {
    return lastReplacers(datasource).entrySet().stream()
        .map(
            each ->
                new Framing.Replacement(
                    Interval.of(each.getKey()),
                    each.getValue().time(),
                    leavesNothing(each.getValue())))
        .toList();
  }

  /** See {@link Standing#needed}. {@code rereaders} have read an input with rejects again. */
  Set<PipelineId> needed(
      String datasource, Set<PipelineId> among, Supplier<Set<PipelineId>> rereaders) {
    Set<PipelineId> needed = new HashSet<>();
    Supplier<Set<StoredSpec>> guards = Suppliers.memoize(() -> guards(datasource));
    boolean afterRunning = false;
    boolean afterRejects = streamHasRejects(datasource);
    for (StoredSpec job : of(datasource)) {
      boolean hasRejects = counts(job).get(Counter.REJECTED) > 0;
      if (among.contains(job.id())
          && (hasRejects
              || (job.id().isReplay() && progress(job).hasSucceeded())
              || (afterRejects && guards.get().contains(job))
              || (hasReplaced(job)
                  && (afterRunning || (afterRejects && rereaders.get().contains(job.id())))))) {
        needed.add(job.id());
      }
      afterRunning |= !progress(job).isOver();
      afterRejects |= hasRejects;
    }
    return needed;
  }

  /** The jobs that decide where a replay may store an older event. */
  private Set<StoredSpec> guards(String datasource) {
    Set<StoredSpec> guards = new HashSet<>(lastReplacers(datasource).values());
    replacers(datasource).stream().filter(this::rereads).forEach(guards::add);
    return guards;
  }

  private boolean streamHasRejects(String datasource) {
    PipelineState stream = accounts.get(PipelineId.stream(datasource).key());
    return stream != null && stream.counts().get(Counter.REJECTED) > 0;
  }

  /** Where its rows may still be, whichever files have them by now. */
  List<Interval> unreplaced(StoredSpec job) {
    RangeSet<Long> left = isVisible(job) ? coverage(job).ranges() : TreeRangeSet.create();
    for (StoredSpec later : replacers(job.id().datasource())) {
      if (later.time() > job.time() && leavesNothing(later)) {
        left.removeAll(ranges(later));
      }
    }
    return Interval.listOf(left);
  }

  /** Whether some of its rows may have been neither replaced nor dropped. */
  boolean isVisible(StoredSpec job) {
    Counts counts = counts(job);
    return undoneAt(job) == NEVER
        && (counts.get(Counter.SEGMENTS_SUPERSEDED) < counts.get(Counter.SEGMENTS_STORED)
            || reindexed.computeIfAbsent(job.id(), id -> wasReindexed(job)));
  }

  /** The job that was submitted at a time. */
  Optional<StoredSpec> at(String datasource, long time) {
    return Optional.ofNullable(byTime.get(datasource, time));
  }

  /**
   * The stream or job that first rejected an event. A scheduled pull's rejects are its stream's.
   */
  PipelineId rejecter(Reject reject) {
    PipelineId stream = PipelineId.stream(reject.id().datasource());
    PipelineId first =
        reject
            .past()
            .map(
                past ->
                    at(stream.datasource(), past.rejectedAt()).map(StoredSpec::id).orElse(stream))
            .orElse(reject.id());
    return first.isPull() ? stream : first;
  }

  Job progress(StoredSpec job) {
    return requireNonNull(account(job).job());
  }

  Counts counts(StoredSpec job) {
    return account(job).counts();
  }

  /**
   * A rollback of a replay takes with it those that ran since, which went by what it had read. They
   * have no rows, or it would have been refused.
   */
  private void sortReplays(String datasource) {
    long lastUndone = Long.MIN_VALUE;
    for (StoredSpec job : jobs.get(datasource)) {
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

  private List<StoredSpec> replacers(String datasource) {
    return of(datasource).stream()
        .filter(job -> hasReplaced(job) && undoneAt(job) == NEVER)
        .toList();
  }

  private Map<Range<Long>, StoredSpec> lastReplacers(String datasource) {
    RangeMap<Long, StoredSpec> latest = TreeRangeMap.create();
    for (StoredSpec job : replacers(datasource)) {
      if (!source(job).parts().stream().allMatch(part -> isOwn(job, part))) {
        ranges(job).asRanges().forEach(range -> latest.put(range, job));
      }
    }
    return latest.asMapOfRanges();
  }

  private boolean wasReindexed(StoredSpec job) {
    return replacers(job.id().datasource()).stream()
        .filter(later -> later.time() > job.time() && rereads(later))
        .anyMatch(later -> ranges(job).asRanges().stream().anyMatch(ranges(later)::intersects));
  }

  private boolean leavesNothing(StoredSpec replacer) {
    return coverage(replacer).exact() && !rereads(replacer);
  }

  private boolean rereads(StoredSpec job) {
    return source(job).parts().stream().anyMatch(part -> isOwn(job, part));
  }

  private static boolean isOwn(StoredSpec job, Source part) {
    return job.id().datasource().equals(part.datasource());
  }

  private RangeSet<Long> ranges(StoredSpec job) {
    return ranges.computeIfAbsent(job.id(), id -> coverage(job).ranges());
  }

  private Coverage coverage(StoredSpec job) {
    return requireNonNullElse(progress(job).coverage(), Coverage.NONE);
  }

  private Source source(StoredSpec job) {
    return specs.pipeline(job).source();
  }

  private PipelineState account(StoredSpec job) {
    return accounts.getOrDefault(job.id().key(), PipelineState.empty(job.id()));
  }
}
