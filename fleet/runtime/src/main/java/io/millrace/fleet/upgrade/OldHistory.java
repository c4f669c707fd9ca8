package io.millrace.fleet.upgrade;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.RangeSet;
import com.google.common.collect.SetMultimap;
import io.millrace.catalog.Inputs;
import io.millrace.catalog.Load;
import io.millrace.catalog.Positions;
import io.millrace.catalog.RejectFile;
import io.millrace.chunk.Provenance;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.rejects.RecordOrigin;
import io.millrace.fleet.rejects.Reject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells from one datasource's jobs what became of each reject that an earlier release kept. */
final class OldHistory {
  private final Clues clues;
  private final List<OldJob> jobs;
  private final Map<String, OldJob> byName;
  private final NavigableMap<Long, OldJob> byTime = new TreeMap<>();
  private final List<OldJob> replays = new ArrayList<>();
  private final List<OldJob> replacers;
  private final List<Positions> positions;
  private final Map<String, Inputs> readByReplays = new HashMap<>();

  /** What a first reading of all of a datasource's rejects shows. */
  record Clues(
      OldOffsets offsets,
      Set<String> inputs,
      SetMultimap<String, Long> rejectedAgain,
      Set<String> jobs) {
    Clues(List<OldTopics.Reset> resets) {
      this(new OldOffsets(resets), new HashSet<>(), HashMultimap.create(), new HashSet<>());
    }

    void note(OldTopics.OldReject old) {
      Reject reject = old.reject();
      String job = reject.id().job();
      if (job == null) {
        inTopic(reject).ifPresent(origin -> offsets.note(old, origin));
      } else if (reject.id().isReplay()) {
        rejectedAgain.put(job, old.identity());
      } else {
        jobs.add(job);
        inputs.add(reject.inputName());
      }
    }
  }

  /**
   * A job that the fleet remembers.
   *
   * @param load what it would have left in the catalog, with the time at which it was submitted
   * @param change the number of its commit, while that can be undone
   */
  record OldJob(StoredSpec spec, Job progress, long source, Load load, @Nullable Long change) {
    boolean stands() {
      return progress.hasSucceeded() && progress.undoneAt() == null;
    }

    /** Nothing was rolled back while a replay ran, so its end tells as much as its start. */
    boolean stoodAt(OldJob replay) {
      return load.time() < replay.load.time()
          && (progress.undoneAt() == null
              || progress.undoneAt()
                  >= requireNonNullElse(replay.progress.endedAt(), Long.MAX_VALUE));
    }
  }

  /**
   * The file that a reject belongs in.
   *
   * @param wroteBy the change whose rollback unlists it
   * @param hiddenBy the change whose rollback lists it; null if it is listed now
   */
  record Fate(BlockContext.Rejects shared, @Nullable Long wroteBy, @Nullable Long hiddenBy) {}

  /** A reject, now with its topic's id, and its fate. */
  record Kept(Reject reject, Fate fate) {}

  /** The jobs are oldest first. */
  OldHistory(Clues clues, List<OldJob> jobs, List<Positions> positions) {
    this.clues = clues;
    this.jobs = jobs;
    this.positions = positions;
    byName = Maps.uniqueIndex(jobs, job -> job.load.job());
    replacers =
        jobs.stream().filter(job -> job.load.replaces() && job.progress.hasSucceeded()).toList();
    // A rollback of a replay took with it those that had run since, and had no rows.
    long lastUndone = Long.MIN_VALUE;
    for (OldJob job : jobs) {
      byTime.putIfAbsent(job.load.time(), job);
      if (replayBefore(job) > 0 && job.progress.hasSucceeded()) {
        lastUndone = Math.max(lastUndone, requireNonNullElse(job.progress.undoneAt(), lastUndone));
        if (lastUndone < requireNonNullElse(job.progress.endedAt(), Long.MAX_VALUE)) {
          replays.add(job);
        }
      }
    }
  }

  /** Empty if it stands for no event any more, and no rollback could make it. */
  Optional<Kept> fate(OldTopics.OldReject old) {
    Reject reject = old.reject();
    OldJob own = byName.get(Strings.nullToEmpty(reject.id().job()));
    if (own != null && own.spec.id().isReplay() && !replays.contains(own)) {
      return Optional.empty();
    }
    Provenance.Past past = reject.provenance() == null ? null : reject.provenance().past();
    long since = past != null ? past.rejectedAt() : own != null ? own.load.time() : old.time();
    OldJob first = past != null ? byTime.get(since) : own;
    RejectFile.Rejecter rejecter =
        first == null
            ? new RejectFile.Rejecter(null, 0, since)
            : new RejectFile.Rejecter(first.load.job(), first.source, since);
    if (first != null && !first.stands()) {
      boolean failedLast = !first.progress.hasSucceeded() && first.equals(Iterables.getLast(jobs));
      return failedLast
          ? Optional.of(
              new Kept(
                  reject,
                  new Fate(new BlockContext.Rejects(RejectFile.Kind.FAILED, rejecter), null, null)))
          : Optional.empty();
    }
    RecordOrigin origin = first == null ? inTopic(reject).orElse(null) : null;
    return origin == null ? ofJob(old, rejecter, own, first) : ofStream(old, rejecter, own, origin);
  }

  /** Pushed and queued messages count as those of no job. */
  private Optional<Kept> ofJob(
      OldTopics.OldReject old,
      RejectFile.Rejecter rejecter,
      @Nullable OldJob own,
      @Nullable OldJob first) {
    Reject reject = old.reject();
    Inputs input = reject.input();
    List<OldJob> rereaders =
        replacers.stream()
            .filter(later -> first != null && later.load.time() > first.load.time())
            .filter(later -> !later.load.alsoRead(rejecter.source(), input).isEmpty())
            .toList();
    Optional<OldJob> taker =
        replayOf(
                old,
                reject,
                rejecter,
                replay -> rereaders.stream().anyMatch(later -> later.stoodAt(replay)))
            .or(
                () ->
                    rereaders.stream()
                        .filter(OldJob::stands)
                        .findFirst()
                        .filter(later -> covers(later, requireNonNull(first))));
    return kept(reject, true, rejecter, writer(old, own, first), taker);
  }

  private Optional<Kept> ofStream(
      OldTopics.OldReject old,
      RejectFile.Rejecter rejecter,
      @Nullable OldJob own,
      RecordOrigin origin) {
    OldOffsets offsets = clues.offsets;
    long since = rejecter.since();
    Reject reject = old.reject().inTopic(topicId(origin, since));
    boolean passed = reject.topicId() != null;
    Optional<OldJob> taker =
        replayOf(
            old,
            reject,
            rejecter,
            replay -> offsets.isReadAgain(origin, since, replay.load.time()));
    if (offsets.isRepeated(old, since)
        || (passed && offsets.isReadAgain(origin, since, Long.MAX_VALUE))) {
      return Optional.empty();
    }
    return kept(
        reject,
        passed && !offsets.mayBeStored(origin, since),
        rejecter,
        writer(old, own, null),
        taker);
  }

  /** {@code taker} has taken the reject's place. Without {@code certain}, it is only listed. */
  private Optional<Kept> kept(
      Reject reject,
      boolean certain,
      RejectFile.Rejecter rejecter,
      @Nullable Long wroteBy,
      Optional<OldJob> taker) {
    if (taker.isPresent() && taker.get().change == null) {
      return Optional.empty();
    }
    // Times between the same two jobs come to the same.
    long since = requireNonNullElse(byTime.floorKey(rejecter.since()), 0L);
    BlockContext.Rejects shared =
        new BlockContext.Rejects(
            certain && reject.provenance() != null
                ? RejectFile.Kind.EVENTS
                : RejectFile.Kind.LISTED,
            new RejectFile.Rejecter(rejecter.job(), rejecter.source(), since));
    return Optional.of(
        new Kept(reject, new Fate(shared, wroteBy, taker.map(OldJob::change).orElse(null))));
  }

  /** Those of the jobs that stand. A replay's is whole once every reject has been asked about. */
  List<Load> loads() {
    List<Load> loads = new ArrayList<>();
    for (OldJob job : jobs) {
      Load load = job.load;
      if (replays.contains(job) && !load.intervals().isEmpty()) {
        Inputs read = readByReplays.getOrDefault(load.job(), Inputs.NONE);
        loads.add(new Load(load.job(), load.time(), load.kind(), read, load.intervals(), null));
      } else if (job.stands() && !job.spec.id().isReplay()) {
        loads.add(load);
      }
    }
    return loads;
  }

  /** The replay that read a reject, whose load is thereby known to have that input. */
  private Optional<OldJob> replayOf(
      OldTopics.OldReject old,
      Reject reject,
      RejectFile.Rejecter rejecter,
      Predicate<OldJob> passedOver) {
    Optional<OldJob> reader =
        replays.stream()
            .filter(replay -> reject.provenance() != null && old.offset() < replayBefore(replay))
            .filter(passedOver.negate())
            .findFirst();
    reader.ifPresent(
        replay ->
            readByReplays.merge(
                replay.load.job(),
                Load.inputsOf(reject.input(), List.of(rejecter.source())),
                (before, more) ->
                    more.minus(before).isEmpty()
                        ? before
                        : Inputs.spanning(List.of(before, more))));
    return reader;
  }

  /** A replay with no rows was no change, so what it rejected again goes with the one before. */
  private @Nullable Long writer(
      OldTopics.OldReject old, @Nullable OldJob own, @Nullable OldJob first) {
    return Lists.reverse(replays.subList(0, replays.indexOf(own) + 1)).stream()
        .filter(
            replay ->
                !replay.load.intervals().isEmpty()
                    && clues.rejectedAgain.containsEntry(replay.load.job(), old.identity()))
        .findFirst()
        .or(() -> Optional.ofNullable(first))
        .map(OldJob::change)
        .orElse(null);
  }

  /** Whether a job and those before it have replaced all that an earlier one wrote. */
  private boolean covers(OldJob later, OldJob first) {
    RangeSet<Long> left = Interval.union(first.load.intervals());
    replacers.stream()
        .filter(
            job ->
                job.stands()
                    && job.load.time() > first.load.time()
                    && job.load.time() <= later.load.time())
        .forEach(job -> left.removeAll(Interval.union(job.load.intervals())));
    return left.isEmpty();
  }

  /** Null if the stream has not got past the event. An earlier topic's id is not known. */
  private @Nullable String topicId(RecordOrigin origin, long since) {
    if (clues.offsets.isOfEarlierTopic(origin, since)) {
      return "";
    }
    return positions.stream()
        .filter(
            known ->
                known.topic().equals(origin.topic())
                    && origin.offset() < known.offsets().getOrDefault(origin.partition(), 0L))
        .map(known -> requireNonNullElse(known.topicId(), ""))
        .findFirst()
        .orElse(null);
  }

  private static Optional<RecordOrigin> inTopic(Reject reject) {
    return RecordOrigin.of(reject.origin())
        .filter(
            origin ->
                !origin.topic().equals(RecordOrigin.INBOX) && !reject.kind().equals("internal"));
  }

  private static long replayBefore(OldJob job) {
    return job.spec instanceof JobSpec.Replay replay ? replay.replayBefore() : 0;
  }
}
