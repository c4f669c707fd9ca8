package io.millrace.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Works out which of a catalog's rejects a replay may read, and where it must not store them. */
public final class Replayable {
  private final Catalog catalog;
  private final List<Load> loads;
  private final NavigableSet<Long> loadTimes = new TreeSet<>();
  private final Map<RejectFile.Rejecter, List<Load>> replacedAfter = new HashMap<>();
  private final Map<String, List<Interval>> unreplaced = new HashMap<>();
  private final Map<String, List<Interval>> stillVisible = new HashMap<>();

  /**
   * Rejects that a replay may read.
   *
   * @param file narrowed to them
   * @param rejecter the file's, in a form that is equal for all files that may be joined
   * @param barred the intervals whose rows may already hold the events
   */
  public record Portion(RejectFile file, RejectFile.Rejecter rejecter, List<Interval> barred) {
    /** What must still hold when the replay commits. */
    public CommitPrecondition.Read read() {
      return new CommitPrecondition.Read(
          file.path(), file.inputs(), Inputs.hash(barred.toString()));
    }
  }

  public Replayable(Catalog catalog) {
    this.catalog = catalog;
    loads = catalog.rejects().loads();
    loads.forEach(load -> loadTimes.add(load.time()));
  }

  /** Oldest first. */
  public List<Portion> portions() {
    return catalog.rejects().files().stream().flatMap(file -> portions(file).stream()).toList();
  }

  /** The inputs whose rejects in a file may be replayed. */
  public Inputs inputs(RejectFile file) {
    if (file.kind() != RejectFile.Kind.EVENTS && file.kind() != RejectFile.Kind.BLOCKS) {
      return Inputs.NONE;
    }
    Inputs left = file.inputs().minus(unread(file));
    for (Load later : replacedAfter(rejecter(file))) {
      left = left.minus(later.alsoRead(file));
    }
    return left;
  }

  /** Times between the same two loads come to the same. */
  public RejectFile.Rejecter rejecter(RejectFile file) {
    RejectFile.Rejecter own = file.whose();
    return new RejectFile.Rejecter(
        own.job(), own.source(), requireNonNullElse(loadTimes.floor(own.since()), 0L));
  }

  /** Whether a load still keeps a replay from some reject, or from some interval. */
  boolean dependsOn(Load load, RejectFile file) {
    return load.job().equals(file.whose().job())
        || (load.replacedAfter(file.whose())
            && (!load.alsoRead(file).isEmpty() || !unreplaced(load).isEmpty()));
  }

  /** The intervals of a load that no later one has replaced. */
  private List<Interval> unreplaced(Load load) {
    if (unreplaced.isEmpty()) {
      RangeSet<Long> replaced = TreeRangeSet.create();
      for (Load each : Lists.reverse(loads)) {
        unreplaced.put(
            each.job(),
            each.intervals().stream()
                .flatMap(
                    own -> Interval.listOf(replaced.complement().subRangeSet(own.range())).stream())
                .toList());
        if (each.kind() == Load.Kind.REPLACE) {
          each.intervals().forEach(own -> replaced.add(own.range()));
        }
      }
    }
    return requireNonNull(unreplaced.get(load.job()));
  }

  /** Where its rows may still be, whichever files have them by now. */
  List<Interval> stillVisible(Load load) {
    return stillVisible.computeIfAbsent(
        load.job(),
        same ->
            unreplaced(load).stream()
                .flatMap(interval -> catalog.timeline().spans(interval).stream())
                .filter(Timeline.Span::hasFiles)
                .map(Timeline.Span::interval)
                .toList());
  }

  /** Those of the events that an earlier load has read too are kept out of its rows as well. */
  private List<Portion> portions(RejectFile file) {
    Inputs inputs = inputs(file);
    RejectFile.Rejecter rejecter = rejecter(file);
    List<Interval> replaced =
        replacedAfter(rejecter).stream().flatMap(load -> load.intervals().stream()).toList();
    List<Interval> mayHold = new ArrayList<>(replaced);
    Inputs fresh = inputs;
    for (Load earlier : takesThePlaceOfEarlierReadings(file) ? loads : List.<Load>of()) {
      if (earlier.time() <= rejecter.since() && !earlier.job().equals(rejecter.job())) {
        Inputs common = earlier.alsoRead(file).common(inputs);
        if (!common.isEmpty() && mayHold.addAll(stillVisible(earlier))) {
          fresh = fresh.minus(common);
        }
      }
    }
    return Stream.of(
            new Portion(file.narrowed(inputs.minus(fresh)), rejecter, joined(mayHold)),
            new Portion(file.narrowed(fresh), rejecter, joined(replaced)))
        .filter(portion -> !portion.file.inputs().isEmpty())
        .toList();
  }

  /** A job that appends means to add its input, however often that has been read before. */
  private boolean takesThePlaceOfEarlierReadings(RejectFile file) {
    return !file.inputs().offsets().isEmpty()
        || catalog.rejects().load(file.whose().job()).filter(Load::replaces).isPresent();
  }

  /** The offsets that the stream is going to read again, having been moved back. */
  private Inputs unread(RejectFile file) {
    List<Inputs.Offsets> ahead = new ArrayList<>();
    for (Inputs.Offsets range : file.inputs().offsets()) {
      Inputs.Partition partition = range.partition();
      Long next = catalog.offsets(partition.topic(), partition.topicId()).get(partition.number());
      if (next != null) {
        ahead.add(new Inputs.Offsets(partition, next, Long.MAX_VALUE));
      }
    }
    return new Inputs(Set.of(), ahead);
  }

  private List<Load> replacedAfter(RejectFile.Rejecter rejecter) {
    return replacedAfter.computeIfAbsent(
        rejecter, same -> loads.stream().filter(load -> load.replacedAfter(rejecter)).toList());
  }

  private static List<Interval> joined(List<Interval> intervals) {
    return Interval.listOf(Interval.union(intervals));
  }
}
