package io.millrace.fleet.coordination;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Change;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one commit does to earlier jobs, which decides whose rejects stand. */
final class Aftermath {
  private final Catalog catalog;
  private final @Nullable Change undone;

  /** Known only if the edit can restore files. */
  private final Set<SegmentFile> visibleBefore;

  /** Made just before the edit. Throws {@link RefusedUpdateException}. */
  Aftermath(Catalog catalog, CatalogUpdate edit, long now) {
    this.catalog = catalog;
    undone =
        edit instanceof CatalogUpdate.Rollback rollback
            ? catalog.toUndo(rollback.change(), now)
            : null;
    visibleBefore =
        undone != null || edit instanceof CatalogUpdate.Restore
            ? files(catalog.served())
            : Set.of();
    if (undone != null && (isReplay(undone) || undone.pull() != null)) {
      requireNoLaterReplay(undone);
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
    if (undone != null && undone.kind().isLoad() && undone.job() != null) {
      counts.merge(id(undone.job()), Counts.of(Counter.COMMITS_UNDONE, 1), Counts::plus);
    }
    return counts;
  }

  /**
   * A later replay has read what this change rejected. It has passed over what an earlier replay
   * stored, and stored what the next pull would read again.
   */
  private void requireNoLaterReplay(Change change) {
    for (Change later : Lists.reverse(catalog.changes())) {
      if (later.number() > change.number() && isReplay(later)) {
        throw new RefusedUpdateException(
            "change %d is a later replay; roll it back before change %d"
                .formatted(later.number(), change.number()));
      }
    }
  }

  private boolean isReplay(Change change) {
    return id(change.job()).isReplay();
  }

  private void supersede(Set<SegmentFile> files, int each, Map<PipelineId, Counts> counts) {
    for (SegmentFile file : files) {
      if (file.job() != null) {
        counts.merge(id(file.job()), Counts.of(Counter.SEGMENTS_SUPERSEDED, each), Counts::plus);
      }
    }
  }

  private PipelineId id(@Nullable String job) {
    return new PipelineId(catalog.datasource(), job);
  }

  private static Set<SegmentFile> files(List<Served> rows) {
    return rows.stream().map(Served::file).collect(Collectors.toSet());
  }
}
