package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Makes each datasource's edits in order, and sends the commits to be published. Edits wait on a
 * shelf while their catalog is being loaded.
 */
final class Committer {

  private final StageContext context;
  private final CatalogLoader loader;
  private final PrefixedStore<Long> lastCommits;
  private final PrefixedStore<byte[]> shelf;
  private final Map<String, CompletableFuture<Catalog>> catalogs = new HashMap<>();
  private final ListMultimap<String, Queued> queued = LinkedListMultimap.create();

  /** An edit, numbered within its datasource's queue. */
  record Queued(PipelineId id, long place, CatalogUpdate edit) {
    String key() {
      return String.format(Locale.ROOT, "%s/%012d", id.datasource(), place);
    }
  }

  Committer(StageContext context, CatalogLoader loader) {
    this.context = context;
    this.loader = loader;
    lastCommits = context.store("commit", Long.class);
    shelf = context.binaryStore("edit");
    shelf.list("").stream()
        .map(bytes -> Compressed.read(bytes, Queued.class))
        .forEach(each -> queued.put(each.id.datasource(), each));
  }

  /** The catalog, which starts loading the first time that it is asked for. */
  CompletableFuture<Catalog> catalog(String datasource) {
    return catalogs.computeIfAbsent(
        datasource,
        same -> loader.load(datasource, requireNonNullElse(lastCommits.get(datasource), 0L)));
  }

  /** Each edit is answered by one report of {@link Counter#COMMITS_ENDED}. */
  void submit(PipelineId id, CatalogUpdate edit) {
    List<Queued> queue = queued.get(id.datasource());
    if (queue.isEmpty() && catalog(id.datasource()).isDone()) {
      commit(id, edit);
    } else {
      Queued waiting =
          new Queued(id, queue.isEmpty() ? 0 : queue.get(queue.size() - 1).place + 1, edit);
      queue.add(waiting);
      shelf.put(waiting.key(), Compressed.write(waiting));
    }
  }

  boolean canResume() {
    return queued.keySet().stream().anyMatch(datasource -> catalog(datasource).isDone());
  }

  void resume() {
    for (String datasource : List.copyOf(queued.keySet())) {
      List<Queued> queue = queued.get(datasource);
      while (!queue.isEmpty() && catalog(datasource).isDone()) {
        Queued next = queue.remove(0);
        shelf.delete(next.key());
        commit(next.id, next.edit);
      }
    }
  }

  void refuse(PipelineId id, CatalogUpdate edit, String reason) {
    abandon(edit.uploads());
    context.report(
        new Report.Refused(
            id,
            Counts.of(Counter.COMMITS_ENDED, 1)
                .plus(Counter.ABANDONED, stored(edit).get(Counter.STORED)),
            reason));
  }

  void abandon(List<SegmentFile> files) {
    for (List<SegmentFile> some : Lists.partition(files, 1_000)) {
      context.send(
          Topic.CATALOG, 0, new Message.Abandon(some.stream().map(SegmentFile::path).toList()));
    }
  }

  void close() {
    catalogs.values().forEach(loading -> loading.cancel(false));
  }

  private void commit(PipelineId id, CatalogUpdate edit) {
    context.commitSoon();
    Optional<Manifest> commit;
    Aftermath aftermath;
    try {
      Catalog catalog = catalog(id.datasource()).join();
      long now = System.currentTimeMillis();
      aftermath = new Aftermath(catalog, edit, now);
      commit = catalog.commit(edit, id.job(), now);
    } catch (RefusedUpdateException e) {
      refuse(id, edit, String.valueOf(e.getMessage()));
      return;
    }
    Counts counts = stored(edit).plus(Counter.COMMITS_ENDED, 1);
    if (commit.isEmpty()) {
      context.report(new Report.Counted(id, counts, Findings.NONE, null));
      return;
    }
    byte[] manifest = Compressed.write(commit.get());
    if (manifest.length > Frame.MAX_PAYLOAD_BYTES) {
      // The catalog in memory has made the edit, so it is loaded again.
      catalogs.remove(id.datasource());
      refuse(id, edit, "it changes too many segments for one commit; take a shorter interval");
      return;
    }
    aftermath
        .of(commit.get())
        .forEach((job, more) -> context.report(new Report.Counted(job, more, Findings.NONE, null)));
    lastCommits.put(id.datasource(), commit.get().number());
    context.send(Topic.CATALOG, 0, new Message.Commit(id, counts), manifest);
  }

  /** Compaction stores no events that were not stored before. */
  private static Counts stored(CatalogUpdate edit) {
    if (edit instanceof CatalogUpdate.Rewrite merge && merge.background()) {
      return Counts.NONE;
    }
    Counts counts = Counts.NONE;
    boolean rewrite = edit instanceof CatalogUpdate.Rewrite;
    for (SegmentFile file : edit.uploads()) {
      counts =
          counts
              .plus(Counter.SEGMENTS_STORED, 1)
              .plus(Counter.STORED, rewrite ? 0 : file.events())
              .plus(Counter.ROWS_STORED, file.rows())
              .plus(Counter.SEGMENT_BYTES_STORED, file.bytes());
    }
    return counts;
  }
}
