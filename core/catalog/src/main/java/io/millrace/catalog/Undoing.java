package io.millrace.catalog;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Shows hidden rows again, under a new version. What was appended since then stays. */
record Undoing(Catalog catalog, Draft draft, long now) {
  void rollBack(@Nullable Long number) {
    Change change = catalog.toUndo(number, now);
    if (change.killed() && change.kind() != Change.Kind.DROP) {
      throw new RefusedUpdateException(
          (change.kind() == Change.Kind.REPLAY
                  ? "the rejects that change %d read have been deleted"
                  : "a kill task has deleted files that change %d hid")
              .formatted(change.number()));
    }
    requireLastPull(change);
    requireUncovered(change, change.parts());
    if (number == null
        && change.kind().isLoad()
        && change.kind() != Change.Kind.PULL
        && change.hidden().isEmpty()) {
      throw new RefusedUpdateException(
          "the latest change, %d, replaced nothing; name it to remove the rows that it wrote"
              .formatted(change.number()));
    }
    if (isByRule(catalog, change, now)) {
      throw heldByRules(change);
    }
    requireUnmerged(change);
    undoRejects(change);
    for (Change.Part part : change.parts()) {
      Set<String> wrote = Set.copyOf(part.wrote());
      draft.swap(
          Change.Kind.ROLLBACK,
          part.region(),
          served -> wrote.contains(served.path()),
          part.hidden());
    }
    // After a reset it stays forgotten, and the next pull reads every row.
    if (change.pull() != null && change.pull().to().equals(catalog.watermark())) {
      draft.watermark = change.pull().from();
    }
  }

  /**
   * Forgets a change, and gives back the rejects that it took. A later replay that stored none of
   * the rejects that it wrote goes with it.
   */
  private void undoRejects(Change change) {
    Set<String> wrote = Set.copyOf(change.rejects().wrote());
    for (Change later : Lists.reverse(catalog.changes())) {
      if (later.number() > change.number() && !draft.forgotten.contains(later.number())) {
        boolean tookOver =
            later.rejects().hidden().stream().map(RejectFile::path).anyMatch(wrote::contains);
        if (tookOver && later.isIdleReplay()) {
          undoRejects(later);
        } else if (tookOver || hasReadAgain(later, change.rejects().hidden())) {
          throw new RefusedUpdateException(
              "change %d is a later %s that has read the same rejects; roll it back before change %d"
                  .formatted(
                      later.number(),
                      later.kind() == Change.Kind.REPLAY ? "replay" : "job",
                      change.number()));
        }
      }
    }
    wrote.forEach(draft.rejects::unlist);
    change.rejects().hidden().forEach(draft.rejects::list);
    catalog
        .rejects()
        .load(change.job())
        .ifPresent(load -> draft.rejects.forgottenLoads.add(load.job()));
    draft.forgotten.add(change.number());
  }

  private boolean hasReadAgain(Change later, List<RejectFile> files) {
    return catalog.rejects().load(later.job()).filter(Load::replaces).stream()
        .anyMatch(load -> files.stream().anyMatch(file -> !load.alsoRead(file).isEmpty()));
  }

  /**
   * With no number, replays that stored nothing are passed over, and so are drops that the rules
   * would make again, if there is another. So are pulls that appended, as a stream's appends are,
   * unless the change before them is a pull.
   */
  static Change choose(Catalog catalog, @Nullable Long number, long now) {
    List<Change> latestFirst =
        Lists.reverse(catalog.changes()).stream()
            .filter(
                each ->
                    each.kind().canBeUndone()
                        && (number == null ? !each.isIdleReplay() : each.number() == number))
            .toList();
    if (latestFirst.isEmpty()) {
      throw new RefusedUpdateException(
          "%s has no change %sthat can be undone"
              .formatted(catalog.datasource(), number == null ? "" : number + " "));
    }
    List<Change> free = latestFirst.stream().filter(each -> !isByRule(catalog, each, now)).toList();
    return free.stream()
        .filter(each -> each.kind() != Change.Kind.PULL)
        .findFirst()
        .filter(each -> each.pull() == null)
        .orElse((free.isEmpty() ? latestFirst : free).get(0));
  }

  void restore(CatalogUpdate.Choice choice) {
    Set<String> ids = Set.copyOf(choice.ids());
    ListMultimap<Interval, Served> restored = LinkedListMultimap.create();
    RangeSet<Long> regions = TreeRangeSet.create();
    for (Change change : Lists.reverse(catalog.changes())) {
      if (change.kind() != Change.Kind.DROP) {
        continue;
      }
      List<Change.Part> left = new ArrayList<>();
      for (Change.Part part : change.parts()) {
        Predicate<Served> chosen =
            served ->
                choice.interval().encloses(part.region())
                    && (ids.isEmpty() || ids.contains(part.ids().getOrDefault(served.path(), "")));
        List<Served> rows = part.hidden().stream().filter(chosen).toList();
        if (!rows.isEmpty()) {
          requireUncovered(change, List.of(part));
          // One commit can give an instant only one new version.
          if (!restored.containsKey(part.region()) && regions.intersects(part.region().range())) {
            throw new RefusedUpdateException(
                "drops of different extent overlap in "
                    + part.region()
                    + "; roll them back one by one");
          }
          regions.add(part.region().range());
          restored.putAll(part.region(), rows);
        }
        if (rows.size() < part.hidden().size()) {
          left.add(part.without(chosen));
        }
      }
      if (left.isEmpty()) {
        draft.forgotten.add(change.number());
      } else if (!left.equals(change.parts())) {
        draft.amended.add(change.with(left, false));
      }
    }
    restored
        .asMap()
        .forEach(
            (region, rows) ->
                draft.swap(Change.Kind.ROLLBACK, region, served -> false, List.copyOf(rows)));
  }

  private static RefusedUpdateException heldByRules(Change drop) {
    return new RefusedUpdateException(
        "the retention rules would drop the rows of change %d again; set the rules to [], then roll back change %d"
            .formatted(drop.number(), drop.number()));
  }

  private static boolean isByRule(Catalog catalog, Change change, long now) {
    return change.kind() == Change.Kind.DROP
        && !catalog.rules().isEmpty()
        && change.parts().stream().allMatch(part -> Rule.drop(catalog.rules(), part.region(), now));
  }

  /** From an earlier watermark, the next pull would store the rows of later ones again. */
  private void requireLastPull(Change change) {
    if (change.pull() == null) {
      return;
    }
    for (Change later : Lists.reverse(catalog.changes())) {
      if (later.number() > change.number() && later.pull() != null) {
        throw new RefusedUpdateException(
            "change %d is a later pull; roll it back before change %d"
                .formatted(later.number(), change.number()));
      }
    }
    if (!List.of(change.pull().to(), Watermark.NONE).contains(catalog.watermark())) {
      throw new RefusedUpdateException(
          "change %d is a pull, and later ones can no longer be undone".formatted(change.number()));
    }
  }

  /**
   * A scheduled pull's files are merged in the background. Another job's, and a compaction task's,
   * are only in an interval that has thousands.
   */
  private void requireUnmerged(Change change) {
    for (Change.Part part : change.parts()) {
      Set<String> served =
          catalog.timeline().served(part.region()).stream()
              .filter(each -> each.isWholeIn(part.region()))
              .map(Served::path)
              .collect(Collectors.toSet());
      if (!served.containsAll(part.wrote())) {
        throw new RefusedUpdateException(
            "the rows that change %d wrote in %s have been merged with others since"
                .formatted(change.number(), part.region()));
      }
    }
  }

  /**
   * Old rows must not come back beside those of a later replacement. Drops do not hinder each
   * other.
   */
  private void requireUncovered(Change change, List<Change.Part> parts) {
    RangeSet<Long> regions = Interval.union(Lists.transform(parts, Change.Part::region));
    for (Change later : Lists.reverse(catalog.changes())) {
      if (later.number() > change.number()
          && later.kind().canBeUndone()
          && later.kind() != Change.Kind.PULL
          && (later.kind() != Change.Kind.DROP || change.kind() != Change.Kind.DROP)
          && later.parts().stream().anyMatch(part -> regions.intersects(part.region().range()))) {
        if (isByRule(catalog, later, now)) {
          throw heldByRules(later);
        }
        throw new RefusedUpdateException(
            "change %d%s has changed the same time since; roll it back before change %d"
                .formatted(
                    later.number(),
                    later.job() == null ? "" : ", by " + later.job() + ",",
                    change.number()));
      }
    }
  }
}
