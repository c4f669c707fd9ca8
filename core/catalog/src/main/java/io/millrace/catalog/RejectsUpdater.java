package io.millrace.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.RangeSet;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Works out what an update does to the rejects. They are listed with the rows that were read beside
 * them, and unlisted by the commit that reads their input, or them, again.
 */
record RejectsUpdater(Catalog catalog, Draft draft) {
  void streamed(CatalogUpdate.Streamed update) {
    Inputs read = new Inputs(Set.of(), update.read());
    UnaryOperator<RejectFile> rest = file -> file.narrowed(file.inputs().minus(read));
    listed().stream()
        .filter(file -> file.inputs().overlaps(read))
        .map(rest)
        .forEach(draft.rejects::list);
    // Nor may a rollback bring them back.
    for (Change change : catalog.changes()) {
      Change.RejectSwap swap = change.rejects();
      if (swap.hidden().stream().anyMatch(file -> file.inputs().overlaps(read))) {
        List<RejectFile> left =
            swap.hidden().stream().map(rest).filter(file -> !file.inputs().isEmpty()).toList();
        draft.amended.add(change.with(new Change.RejectSwap(left, swap.wrote())));
      }
    }
    Inputs twice = readTwice(update.read());
    for (RejectFile file : update.rejects()) {
      // The second reading may have stored what the first rejected, and they cannot be told apart.
      add(file.inputs().overlaps(twice) ? file.as(RejectFile.Kind.LISTED) : file, null, 0);
    }
  }

  /** The job's rows are in the draft already. */
  void loaded(CatalogUpdate.Loaded update) {
    CatalogUpdate.Based based = update.rows() instanceof CatalogUpdate.Based known ? known : null;
    CommitPrecondition basis = based == null ? null : based.basis();
    CatalogUpdate rows = based == null ? update.rows() : based.edit();
    Load.Plan plan = update.plan();
    boolean replaces = rows instanceof CatalogUpdate.Replace;
    boolean isTail = !replaces && basis instanceof CommitPrecondition.Pulled;
    unlistFailed();
    update.rejects().forEach(file -> add(file, isTail ? null : draft.job, plan.source()));
    if (replaces || isTail) {
      draft.swapRejects(
          replaces ? Change.Kind.REPLACE : Change.Kind.PULL, List.of(), update.rejects());
    }
    if (isTail) {
      return;
    }
    String spec = update.rejects().isEmpty() ? null : plan.spec();
    Inputs inputs = Load.inputsOf(plan.inputs(), List.of(plan.source()));
    if (plan.inputs().isEmpty()) {
      note(Load.Kind.APPEND, Inputs.NONE, List.of(), spec);
    } else if (rows instanceof CatalogUpdate.Replace replace) {
      Load.Kind kind =
          basis instanceof CommitPrecondition.Reread ? Load.Kind.COMBINE : Load.Kind.REPLACE;
      List<Interval> intervals = new ArrayList<>(replace.emptied());
      replace.files().forEach(file -> intervals.add(file.interval()));
      supersede(note(kind, inputs, intervals, spec));
    } else {
      note(Load.Kind.APPEND, inputs, Lists.transform(rows.uploads(), SegmentFile::interval), spec);
    }
  }

  void failed(CatalogUpdate.Failed update) {
    unlistFailed();
    update.rejects().forEach(file -> add(file.as(RejectFile.Kind.FAILED), draft.job, 0));
  }

  void replay(CatalogUpdate.Replay update) {
    List<CommitPrecondition.Read> read = update.basis().read();
    Set<CommitPrecondition.Read> current =
        new Replayable(catalog)
            .portions().stream().map(Replayable.Portion::read).collect(Collectors.toSet());
    if (read == null || !current.containsAll(read)) {
      throw new RefusedUpdateException(
          "another replay, a job, a reset or a rollback has changed the rejects meanwhile; replay again");
    }
    Map<String, RejectFile> hidden = new LinkedHashMap<>();
    Map<String, RejectFile> left = new LinkedHashMap<>();
    for (CommitPrecondition.Read portion : read) {
      RejectFile file = requireNonNull(catalog.rejects().byPath().get(portion.path()));
      hidden.put(file.path(), file);
      Inputs rest = left.getOrDefault(file.path(), file).inputs().minus(portion.inputs());
      left.put(file.path(), file.narrowed(rest));
    }
    left.values().forEach(draft.rejects::list);
    update.rejects().forEach(file -> add(file, null, 0));
    draft.swapRejects(
        Change.Kind.REPLAY, hidden.values(), Iterables.concat(left.values(), update.rejects()));
    draft.add(Change.Kind.REPLAY, update.files());
    note(
        Load.Kind.APPEND,
        Load.inputsOf(
            Inputs.spanning(Lists.transform(read, CommitPrecondition.Read::inputs)),
            hidden.values().stream().map(file -> file.whose().source()).toList()),
        Lists.transform(update.files(), SegmentFile::interval),
        null);
  }

  void delete(CatalogUpdate.DeleteRejects update) {
    listed().stream().filter(update::covers).map(RejectFile::path).forEach(draft.rejects::unlist);
    for (Change change : catalog.changes()) {
      Change.RejectSwap swap = change.rejects();
      List<RejectFile> left = swap.hidden().stream().filter(file -> !update.covers(file)).toList();
      if (left.size() < swap.hidden().size()) {
        // Undoing a replay without its rejects would lose the events that it stored.
        draft.amended.add(
            change
                .with(new Change.RejectSwap(left, swap.wrote()))
                .with(change.parts(), change.kind() == Change.Kind.REPLAY));
      }
    }
  }

  void merge(CatalogUpdate.MergeRejects update) {
    if (!Set.copyOf(new Tidying(catalog, 0).mergeableRejects()).containsAll(update.inputs())) {
      throw new RefusedUpdateException("the rejects changed while their files were being merged");
    }
    update.inputs().forEach(file -> draft.rejects.unlist(file.path()));
    draft.rejects.list(update.output());
  }

  void takeOver(CatalogUpdate.ImportRejects update) {
    Map<Long, Change> changes = Maps.uniqueIndex(catalog.changes(), Change::number);
    if (catalog.rejects().hasImported() || !changes.keySet().containsAll(update.swaps().keySet())) {
      throw new RefusedUpdateException("the catalog changed while its rejects were being imported");
    }
    update
        .swaps()
        .forEach(
            (number, swap) -> {
              Change change = requireNonNull(changes.get(number));
              draft.amended.add(change.with(change.rejects().plus(swap)));
            });
    update.listed().forEach(draft.rejects::list);
    draft.rejects.loads.addAll(update.loads());
    draft.rejects.imported = true;
  }

  /**
   * Rejects go with their job's rows. While some of those are left, the input has probably changed,
   * as a file does that is written anew each day. They then stay listed.
   */
  private void supersede(Load load) {
    Replayable replayable = new Replayable(catalog);
    RangeSet<Long> replaced = Interval.union(load.intervals());
    for (RejectFile file : listed()) {
      Inputs again = load.alsoRead(file);
      if (!again.isEmpty()
          && file.kind() != RejectFile.Kind.FAILED
          && catalog.rejects().load(file.whose().job()).stream()
              .flatMap(own -> replayable.stillVisible(own).stream())
              .allMatch(visible -> replaced.encloses(visible.range()))) {
        RejectFile rest = file.narrowed(file.inputs().minus(again));
        draft.rejects.list(rest);
        draft.swapRejects(Change.Kind.REPLACE, List.of(file), List.of(rest));
      }
    }
  }

  private Load note(
      Load.Kind kind, Inputs inputs, List<Interval> intervals, @Nullable String spec) {
    Load load =
        new Load(
            requireNonNull(draft.job),
            draft.time,
            kind,
            inputs,
            Interval.listOf(Interval.union(intervals)),
            spec);
    if (load.replaces() || !intervals.isEmpty() || spec != null) {
      draft.rejects.loads.add(load);
    }
    return load;
  }

  private void add(RejectFile file, @Nullable String job, long source) {
    draft.rejects.list(file.of(new RejectFile.Rejecter(job, source, draft.time)));
  }

  private void unlistFailed() {
    listed().stream()
        .filter(file -> file.kind() == RejectFile.Kind.FAILED)
        .forEach(file -> draft.rejects.unlist(file.path()));
  }

  private Collection<RejectFile> listed() {
    return catalog.rejects().byPath().values();
  }

  private static Inputs readTwice(List<Inputs.Offsets> inOrder) {
    Map<Inputs.Partition, Long> furthest = new HashMap<>();
    List<Inputs.Offsets> twice = new ArrayList<>();
    for (Inputs.Offsets range : inOrder) {
      long reached = furthest.getOrDefault(range.partition(), 0L);
      twice.addAll(
          Inputs.ofOffsets(range.partition(), range.from(), Math.min(reached, range.next()))
              .offsets());
      furthest.put(range.partition(), Math.max(reached, range.next()));
    }
    return new Inputs(Set.of(), twice);
  }
}
