package io.millrace.writer.catalog;

import com.google.common.collect.Sets;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Change;
import io.millrace.catalog.Edit;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.RefusedEditException;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.wire.PipelineId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one commit does to earlier jobs, which decides whose rejects stand. */
final class Aftermath {
  private final Catalog catalog;
  private final Function<PipelineId, Counts> countsOf;
  private final @Nullable Change undone;

  /** Known only if the edit can restore files. */
  private final Set<SegmentFile> visibleBefore;

  /** Made just before the edit. Throws {@link RefusedEditException}. */
  Aftermath(Catalog catalog, Edit edit, long now, Function<PipelineId, Counts> countsOf) {
    this.catalog = catalog;
    this.countsOf = countsOf;
    undone = edit instanceof Edit.Rollback rollback ? catalog.toUndo(rollback.change(), now) : null;
    visibleBefore =
        undone != null || edit instanceof Edit.Restore ? files(catalog.served()) : Set.of();
    if (undone != null && edit.equals(new Edit.Rollback(null))) {
      requireNotReplayed(undone);
    }
  }

  /** What to add to the counts of each job, once the catalog has made the commit. */
  Map<PipelineId, Counts> of(Manifest commit) {
    Map<PipelineId, Counts> counts = new HashMap<>();
    Change change = commit.change().orElse(null);
    Change.Kind kind = change == null ? null : change.kind();
    if (change != null && (kind == Change.Kind.REPLACE || kind == Change.Kind.DROP)) {
      supersede(Sets.difference(files(change.hidden()), files(catalog.served())), 1, counts);
    } else if (kind == Change.Kind.ROLLBACK
        && (undone == null || undone.kind() != Change.Kind.COMPACT)) {
      // Compaction had superseded nothing: the rows were still there, in other files.
      supersede(Sets.difference(files(catalog.served()), visibleBefore), -1, counts);
    }
    if (undone != null && undone.kind() == Change.Kind.REPLACE && undone.job() != null) {
      counts.merge(id(undone.job()), Counts.of(Counter.COMMITS_UNDONE, 1), Counts::plus);
    }
    return counts;
  }

  /** A replay's rows stay, like all that was appended, and the old rows may hold its events. */
  private void requireNotReplayed(Change change) {
    if (change.job() == null || countsOf.apply(id(change.job())).get(Counter.REJECTED) == 0) {
      return;
    }
    boolean replayed =
        change.parts().stream()
            .filter(part -> !part.hidden().isEmpty())
            .flatMap(part -> catalog.timeline().served(part.region()).stream())
            .map(served -> served.file().job())
            .filter(Objects::nonNull)
            .distinct()
            .anyMatch(job -> countsOf.apply(id(job)).get(Counter.READ_AGAIN) > 0);
    if (replayed) {
      throw new RefusedEditException(
          ("the rejects of change %d have been replayed, and the old rows may hold the same events;"
                  + " run the earlier job again, or name the change to roll it back all the same")
              .formatted(change.number()));
    }
  }

  private void supersede(Set<SegmentFile> files, int each, Map<PipelineId, Counts> counts) {
    for (SegmentFile file : files) {
      if (file.job() != null) {
        counts.merge(id(file.job()), Counts.of(Counter.SEGMENTS_SUPERSEDED, each), Counts::plus);
      }
    }
  }

  private PipelineId id(String job) {
    return new PipelineId(catalog.datasource(), job);
  }

  private static Set<SegmentFile> files(List<Served> rows) {
    return rows.stream().map(Served::file).collect(Collectors.toSet());
  }
}
