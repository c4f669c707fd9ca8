package io.millrace.catalog;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Sets;
import io.millrace.columns.Interval;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Works out what an edit comes to. Whatever can refuse it is checked before anything is listed. */
record CatalogUpdater(Catalog catalog, Draft draft, long now) {
  /** A schedule may pull every second, and each pull that can be undone keeps a file. */
  private static final int PULLS_KEPT = 100;

  void make(CatalogUpdate edit) {
    if (edit instanceof CatalogUpdate.Append append) {
      append.files().forEach(draft.listing::append);
      draft.positions.addAll(append.positions());
    } else if (edit instanceof CatalogUpdate.Replace replace) {
      replace(replace);
    } else if (edit instanceof CatalogUpdate.Based based) {
      makeOn(based.basis(), based.edit());
    } else if (edit instanceof CatalogUpdate.Rewrite rewrite) {
      rewrite(rewrite);
    } else if (edit instanceof CatalogUpdate.Drop drop) {
      drop(drop.choice());
    } else if (edit instanceof CatalogUpdate.Restore restore) {
      new Undoing(catalog, draft, now).restore(restore.choice());
    } else if (edit instanceof CatalogUpdate.Rollback rollback) {
      new Undoing(catalog, draft, now).rollBack(rollback.change());
    } else if (edit instanceof CatalogUpdate.Adopt adopt) {
      adopt(adopt);
    } else if (edit instanceof CatalogUpdate.Allot allot) {
      new OpenUpdater(catalog, draft).allot(allot);
    } else if (edit instanceof CatalogUpdate.HandOff handOff) {
      new OpenUpdater(catalog, draft).handOff(handOff);
    } else {
      changeRejects(edit, new RejectsUpdater(catalog, draft));
    }
  }

  private void changeRejects(CatalogUpdate edit, RejectsUpdater rejects) {
    if (edit instanceof CatalogUpdate.Streamed streamed) {
      new OpenUpdater(catalog, draft).publish(streamed);
      rejects.streamed(streamed);
    } else if (edit instanceof CatalogUpdate.Loaded loaded) {
      make(loaded.rows());
      rejects.loaded(loaded);
    } else if (edit instanceof CatalogUpdate.Failed failed) {
      rejects.failed(failed);
    } else if (edit instanceof CatalogUpdate.Replay replay) {
      rejects.replay(replay);
    } else if (edit instanceof CatalogUpdate.DeleteRejects delete) {
      rejects.delete(delete);
    } else if (edit instanceof CatalogUpdate.MergeRejects merge) {
      rejects.merge(merge);
    } else if (edit instanceof CatalogUpdate.ImportRejects old) {
      rejects.takeOver(old);
    } else {
      keepHouse(edit, new Tidying(catalog, now));
    }
  }

  private void keepHouse(CatalogUpdate edit, Tidying tidying) {
    if (edit instanceof CatalogUpdate.Kill kill) {
      tidying.kill(kill.interval(), draft);
    } else if (edit instanceof CatalogUpdate.Tidy tidy) {
      tidying.tidy(tidy, draft);
    } else if (edit instanceof CatalogUpdate.Sweep sweep) {
      draft.deleted.addAll(tidying.unreferenced(sweep.paths()));
    } else if (edit instanceof CatalogUpdate.SetRules set) {
      draft.rules = set.rules();
      tidying.retain(set.rules(), draft);
    } else if (edit instanceof CatalogUpdate.ForgetWatermark) {
      draft.watermark = catalog.watermark().equals(Watermark.NONE) ? null : Watermark.NONE;
    } else if (edit instanceof CatalogUpdate.NoteSpec note
        && !catalog.specs().contains(note.spec())) {
      draft.specs.add(note.spec());
    } else if (edit instanceof CatalogUpdate.NoteStart note) {
      Positions start = note.positions();
      Map<Integer, Long> missing = new TreeMap<>(start.offsets());
      missing.keySet().removeAll(catalog.offsets(start.topic(), start.topicId()).keySet());
      if (!missing.isEmpty()) {
        draft.positions.add(new Positions(start.topic(), start.topicId(), missing));
      }
    }
  }

  private void makeOn(CommitPrecondition basis, CatalogUpdate edit) {
    if (basis instanceof CommitPrecondition.Pulled pulled) {
      pull(pulled, edit);
    } else if (basis instanceof CommitPrecondition.Reread reread
        && edit instanceof CatalogUpdate.Replace replace) {
      Set<String> read = Set.copyOf(reread.paths());
      Set<String> served =
          reread.intervals().stream()
              .flatMap(interval -> catalog.timeline().served(interval).stream())
              .map(Served::path)
              .collect(Collectors.toSet());
      if (!served.containsAll(read)) {
        throw new RefusedUpdateException(
            "the segments that it read were replaced or dropped meanwhile; run it again");
      }
      Set<String> unread =
          Sets.union(Sets.difference(served, read), Set.copyOf(replace.appendedSince()));
      replace(new CatalogUpdate.Replace(replace.files(), List.copyOf(unread), replace.emptied()));
    } else if (basis instanceof CommitPrecondition.Replayed replayed) {
      new RejectsUpdater(catalog, draft)
          .replay(new CatalogUpdate.Replay(edit.uploads(), List.of(), replayed));
    } else {
      make(edit);
    }
  }

  private void pull(CommitPrecondition.Pulled move, CatalogUpdate edit) {
    if (!move.from().equals(catalog.watermark())) {
      throw new RefusedUpdateException("the watermark moved while this pull was reading");
    }
    if (edit instanceof CatalogUpdate.Append) {
      draft.add(Change.Kind.PULL, edit.uploads());
    } else {
      make(edit);
    }
    if (!move.to().equals(move.from())) {
      draft.pull(move);
      Lists.reverse(catalog.changes()).stream()
          .filter(change -> change.kind() == Change.Kind.PULL)
          .skip(PULLS_KEPT - 1)
          .forEach(change -> draft.forgotten.add(change.number()));
    }
  }

  private void replace(CatalogUpdate.Replace edit) {
    Set<String> appended = Set.copyOf(edit.appendedSince());
    Predicate<Served> old = served -> !appended.contains(served.path());
    RangeSet<Long> emptied = Interval.union(edit.emptied());
    Multimaps.index(edit.files(), SegmentFile::interval)
        .asMap()
        .forEach(
            (interval, files) -> {
              emptied.remove(interval.range());
              draft.swap(
                  Change.Kind.REPLACE, interval, old, files.stream().map(Served::whole).toList());
            });
    for (Interval interval : Interval.listOf(emptied)) {
      catalog
          .timeline()
          .spans(interval)
          .forEach(span -> draft.swap(Change.Kind.REPLACE, span.interval(), old, List.of()));
    }
  }

  private void rewrite(CatalogUpdate.Rewrite edit) {
    for (CatalogUpdate.Swap swap : edit.swaps()) {
      if (!Set.copyOf(catalog.timeline().served(swap.region())).containsAll(swap.inputs())) {
        throw new RefusedUpdateException(
            "the data of " + swap.region() + " was replaced while it was being compacted");
      }
    }
    for (CatalogUpdate.Swap swap : edit.swaps()) {
      draft.swap(
          edit.background() ? Change.Kind.MERGE : Change.Kind.COMPACT,
          swap.region(),
          Set.copyOf(swap.inputs())::contains,
          swap.outputs().stream().map(Served::whole).toList());
    }
  }

  private void drop(CatalogUpdate.Choice choice) {
    Set<String> ids = Set.copyOf(choice.ids());
    for (Timeline.Span span : catalog.timeline().spans(choice.interval())) {
      Set<String> paths =
          span.segments().stream()
              .filter(segment -> !choice.whole() || choice.interval().encloses(segment.interval()))
              .filter(segment -> ids.isEmpty() || ids.contains(segment.id(catalog.datasource())))
              .map(segment -> segment.file().path())
              .collect(Collectors.toSet());
      draft.swap(
          Change.Kind.DROP, span.interval(), served -> paths.contains(served.path()), List.of());
    }
  }

  private void adopt(CatalogUpdate.Adopt edit) {
    if (catalog.adoptedAt() != null) {
      throw new RefusedUpdateException(catalog.datasource() + " has been adopted already");
    }
    if (!catalog.timeline().segments().isEmpty()
        || !catalog.positions().isEmpty()
        || !catalog.open().all().isEmpty()) {
      throw new RefusedUpdateException(
          "Millrace has already written or started reading "
              + catalog.datasource()
              + ", so it cannot adopt Druid's");
    }
    draft.adopted.addAll(edit.segments());
    draft.positions.addAll(edit.positions());
    draft.adoptedAt = edit.time();
  }
}
