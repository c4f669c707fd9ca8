package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Change;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * Makes each datasource's updates in order, and sends the commits to be published. Updates wait in
 * the state while their catalog is being loaded, or their datasource is parked.
 */
final class Committer {
  private static final int PATHS_PER_RECORD = 1_000;

  private final StageContext context;
  private final CatalogStorage storage;
  private final Problems problems;
  private final PrefixedStore<Long> lastCommits;
  private final PrefixedStore<byte[]> store;
  private final Map<String, CompletableFuture<Catalog>> catalogs = new HashMap<>();
  private final ListMultimap<String, Queued> queued = LinkedListMultimap.create();
  private final Map<String, Parked> parked = new HashMap<>();

  /** An update, numbered within its datasource's queue. */
  record Queued(PipelineId id, long place, @JsonProperty("edit") CatalogUpdate update) {
    String key() {
      return String.format(Locale.ROOT, "%s/%012d", id.datasource(), place);
    }
  }

  private record Parked(int failures, long until) {}

  Committer(StageContext context, CatalogStorage storage, Problems problems) {
    this.context = context;
    this.storage = storage;
    this.problems = problems;
    lastCommits = context.store("commit", Long.class);
    store = context.binaryStore("edit");
    store.list("").stream()
        .map(bytes -> Compressed.read(bytes, Queued.class))
        .forEach(each -> queued.put(each.id.datasource(), each));
  }

  /** Starts loading a catalog, long before there is anything to commit. */
  void prepare(String datasource) {
    var unused = catalog(datasource);
  }

  /** Each update is answered by one report of {@link Counter#COMMITS_ENDED}. */
  void submit(PipelineId id, CatalogUpdate update) {
    List<Queued> queue = queued.get(id.datasource());
    if (!queue.isEmpty() || !isReady(id.datasource()) || !make(id, update)) {
      Queued waiting =
          new Queued(id, queue.isEmpty() ? 0 : queue.get(queue.size() - 1).place + 1, update);
      queue.add(waiting);
      store.put(waiting.key(), Compressed.write(waiting));
    }
  }

  /** The number of a datasource's last commit, unless updates are waiting to be made. */
  OptionalLong settledAt(String datasource) {
    return queued.containsKey(datasource)
        ? OptionalLong.empty()
        : OptionalLong.of(requireNonNullElse(lastCommits.get(datasource), 0L));
  }

  boolean canResume() {
    return queued.keySet().stream().anyMatch(this::isReady);
  }

  void resume() {
    for (String datasource : List.copyOf(queued.keySet())) {
      List<Queued> queue = queued.get(datasource);
      while (!queue.isEmpty()
          && isReady(datasource)
          && make(queue.get(0).id, queue.get(0).update)) {
        store.delete(queue.remove(0).key());
      }
    }
  }

  void refuse(PipelineId id, CatalogUpdate update, String reason) {
    abandon(id, update.uploadedPaths());
    Counts counts =
        Counts.of(Counter.COMMITS_ENDED, 1)
            .plus(Counter.ABANDONED, stored(update).get(Counter.STORED))
            .plus(ended(update.uploadedRejects()));
    context.report(new Report.Refused(id, counts, reason));
  }

  void abandon(PipelineId id, List<String> uploads) {
    for (List<String> paths : Lists.partition(uploads, PATHS_PER_RECORD)) {
      context.send(Topic.REPORTS, context.partition(), new Message.Abandon(id.datasource(), paths));
    }
  }

  void close() {
    parked.keySet().forEach(datasource -> problems.clear(subject(datasource)));
  }

  private CompletableFuture<Catalog> catalog(String datasource) {
    return catalogs.computeIfAbsent(
        datasource,
        same -> storage.load(datasource, requireNonNullElse(lastCommits.get(datasource), 0L)));
  }

  private boolean isReady(String datasource) {
    Parked rest = parked.get(datasource);
    return (rest == null || context.clock().millis() >= rest.until) && catalog(datasource).isDone();
  }

  /**
   * Returns false if it must be tried again. A stream's rows cannot be made anew, as a task's can.
   */
  private boolean make(PipelineId id, CatalogUpdate update) {
    context.commitSoon();
    String datasource = id.datasource();
    Optional<Commit> commit;
    try {
      commit = commit(id, update);
    } catch (RefusedUpdateException e) {
      refuse(id, update, String.valueOf(e.getMessage()));
      return true;
    } catch (RuntimeException e) {
      // The catalog in memory may have made some of it.
      catalogs.remove(datasource);
      if (update instanceof CatalogUpdate.Streamed
          || update instanceof CatalogUpdate.Allot
          || (!id.isJob() && update instanceof CatalogUpdate.Append)) {
        park(datasource, e);
        return false;
      }
      refuse(id, update, Problems.describe(e));
      return true;
    }
    if (parked.remove(datasource) != null) {
      problems.clear(subject(datasource));
    }
    Counts counts = stored(update).plus(Counter.COMMITS_ENDED, 1);
    commit.ifPresentOrElse(
        made -> publish(new Message.Commit(id, counts), made),
        () -> context.report(new Report.Counted(id, counts, Findings.NONE, null)));
    return true;
  }

  private record Commit(long number, byte[] manifest, List<String> undoneJobs) {}

  /** None if the update changes nothing. */
  private Optional<Commit> commit(PipelineId id, CatalogUpdate update) {
    Catalog catalog = catalog(id.datasource()).join();
    long now = context.clock().millis();
    List<Change> undoable =
        update instanceof CatalogUpdate.Rollback ? catalog.changes() : List.of();
    Optional<Commit> commit =
        catalog
            .commit(update, id.job(), now)
            .map(
                made ->
                    new Commit(made.number(), Compressed.write(made), undoneJobs(undoable, made)));
    if (commit.isPresent() && commit.get().manifest.length > Frame.MAX_PAYLOAD_BYTES) {
      throw new IllegalArgumentException(
          "it changes too many segments for one commit; take a shorter interval");
    }
    return commit;
  }

  /** The ledger leaves out a replay that was undone, since its events are rejects again. */
  private static List<String> undoneJobs(List<Change> undoable, Manifest commit) {
    return undoable.stream()
        .filter(
            change ->
                change.kind().isLoad()
                    && requireNonNull(commit.notes()).forgotten().contains(change.number()))
        .map(Change::job)
        .filter(Objects::nonNull)
        .toList();
  }

  private void publish(Message.Commit message, Commit commit) {
    for (String job : commit.undoneJobs) {
      context.report(
          new Report.Counted(
              new PipelineId(message.datasource(), job),
              Counts.of(Counter.COMMITS_UNDONE, 1),
              Findings.NONE,
              null));
    }
    lastCommits.put(message.datasource(), commit.number);
    context.send(Topic.REPORTS, context.partition(), message, commit.manifest);
  }

  private void park(String datasource, RuntimeException cause) {
    Parked before = parked.get(datasource);
    int failures = before == null ? 1 : before.failures + 1;
    parked.put(
        datasource,
        new Parked(failures, context.clock().millis() + Backoff.after(failures).toMillis()));
    problems.retrying(subject(datasource), cause);
  }

  private static String subject(String datasource) {
    return "commit of " + datasource;
  }

  static Counts ended(List<RejectFile> rejects) {
    return Counts.of(Counter.REJECTS_ENDED, rejects.stream().mapToLong(RejectFile::count).sum());
  }

  /** Compaction stores no events that were not stored before. */
  private static Counts stored(CatalogUpdate update) {
    if (update instanceof CatalogUpdate.Rewrite merge && merge.background()) {
      return Counts.NONE;
    }
    Counts counts = ended(update.uploadedRejects());
    boolean rewrite = update instanceof CatalogUpdate.Rewrite;
    for (SegmentFile file : update.uploads()) {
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
