package io.millrace.catalog;

import com.google.common.collect.RangeSet;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeRangeSet;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides which rows and files have had their time. */
public record Tidying(Catalog catalog, long now) {
  /** A commit must fit one record. What is left over goes in the next. */
  private static final int PER_COMMIT = 2_000;

  /** Whether the edit would change anything. */
  public boolean isDue(CatalogUpdate.Tidy edit) {
    return !dropped(catalog.rules()).isEmpty()
        || !expired(edit).isEmpty()
        || !idleTombstones(edit).isEmpty()
        || !idleLoads().isEmpty();
  }

  /** The stream's files of rejects that no rollback would have to tell apart, oldest first. */
  public List<RejectFile> mergeableRejects() {
    Set<String> undoable =
        catalog.changes().stream()
            .flatMap(change -> change.rejects().wrote().stream())
            .collect(Collectors.toSet());
    return catalog.rejects().files().stream()
        .filter(file -> file.whose().job() == null && !undoable.contains(file.path()))
        .toList();
  }

  /**
   * The paths that nothing refers to. A catalog that is empty may have been lost, and condemns
   * none.
   */
  public List<String> unreferenced(List<String> paths) {
    Set<String> referenced =
        Sets.union(
            catalog.referenced().stream().map(SegmentFile::path).collect(Collectors.toSet()),
            Sets.union(catalog.watermarkFiles(), catalog.referencedRejects().keySet()));
    return catalog.number() == 0
        ? List.of()
        : paths.stream().filter(path -> !referenced.contains(path)).toList();
  }

  void tidy(CatalogUpdate.Tidy edit, Draft draft) {
    draft.unlisted.addAll(idleTombstones(edit));
    draft.rejects.forgottenLoads.addAll(idleLoads());
    List<Change> expired = expired(edit);
    retain(catalog.rules(), draft);
    expired.forEach(change -> draft.forgotten.add(change.number()));
    delete(expired.stream().flatMap(change -> change.hidden().stream()).toList(), draft);
  }

  void retain(List<Rule> rules, Draft draft) {
    dropped(rules)
        .forEach(interval -> draft.swap(Change.Kind.DROP, interval, served -> true, List.of()));
  }

  void kill(Interval interval, Draft draft) {
    Predicate<Served> inside = served -> served.intervals().stream().allMatch(interval::encloses);
    List<Served> killed = new ArrayList<>();
    for (Change change : catalog.changes()) {
      List<Served> own = change.hidden().stream().filter(inside).toList();
      if (!own.isEmpty()) {
        killed.addAll(own);
        draft.amended.add(
            change.with(change.parts().stream().map(part -> part.without(inside)).toList(), true));
      }
    }
    delete(killed, draft);
  }

  /** An adopted file is not under Millrace's folder, and is never deleted. */
  private void delete(List<Served> released, Draft draft) {
    Set<SegmentFile> kept = catalog.referencedWith(draft.changesAfter());
    released.stream()
        .map(Served::file)
        .distinct()
        .filter(file -> !file.isAdopted() && !kept.contains(file))
        .forEach(file -> draft.deleted.add(file.path()));
  }

  private List<Interval> dropped(List<Rule> rules) {
    return rules.isEmpty()
        ? List.of()
        : catalog.timeline().spans(Interval.ETERNITY).stream()
            .map(Timeline.Span::interval)
            .filter(
                interval ->
                    Rule.drop(rules, interval, now)
                        && !catalog.timeline().served(interval).isEmpty())
            .limit(PER_COMMIT)
            .toList();
  }

  private List<Change> expired(CatalogUpdate.Tidy edit) {
    return catalog.changes().stream()
        .filter(
            change ->
                now - change.time()
                    >= (change.kind() == Change.Kind.MERGE
                        ? edit.keepMergedMillis()
                        : edit.keepReplacedMillis()))
        .limit(PER_COMMIT)
        .toList();
  }

  /**
   * The jobs of the loads that have no rows left, and on which no reject depends. While a change
   * that touches their time can be undone, their rows may come back.
   */
  private List<String> idleLoads() {
    RangeSet<Long> undoable = TreeRangeSet.create();
    catalog.changes().stream()
        .filter(change -> change.kind().canBeUndone())
        .flatMap(change -> change.parts().stream())
        .forEach(part -> undoable.add(part.region().range()));
    Set<String> undoableJobs =
        catalog.changes().stream()
            .map(Change::job)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    Replayable replayable = new Replayable(catalog);
    Collection<RejectFile> files = catalog.referencedRejects().values();
    return catalog.rejects().loads().stream()
        .filter(load -> !undoableJobs.contains(load.job()))
        .filter(
            load -> load.intervals().stream().map(Interval::range).noneMatch(undoable::intersects))
        .filter(load -> replayable.stillVisible(load).isEmpty())
        .filter(load -> files.stream().noneMatch(file -> replayable.dependsOn(load, file)))
        .map(Load::job)
        .limit(PER_COMMIT)
        .toList();
  }

  /** Old tombstones, under which no other version that is still listed reaches. */
  private List<Interval> idleTombstones(CatalogUpdate.Tidy edit) {
    List<Timeline.Span> spans = catalog.timeline().spans(Interval.ETERNITY);
    RangeSet<Long> reached = TreeRangeSet.create();
    spans.stream()
        .filter(span -> !span.interval().equals(span.last().interval()))
        .forEach(span -> reached.add(span.last().interval().range()));
    String oldEnough =
        Interval.iso(now - Math.max(edit.keepReplacedMillis(), edit.keepMergedMillis()));
    return spans.stream()
        .filter(span -> !span.hasFiles() && span.last().version().compareTo(oldEnough) <= 0)
        .map(Timeline.Span::interval)
        .filter(
            interval -> !reached.intersects(interval.range()) && !catalog.open().reach(interval))
        .toList();
  }
}
