package io.millrace.writer.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.TimeChunk;
import io.millrace.catalog.Timeline;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.streams.Shelf;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives uploaded files their version and partition number, and sends the commit to be published.
 */
final class Committer {
  private final Task task;
  private final Manifests manifests;
  private final Shelf<TimeChunk> chunks;
  private final Shelf<Long> lastCommits;

  /** For each replacing job, the files that others appended while it ran. */
  private final Shelf<SegmentFile> appendedSince;

  private final Map<String, Timeline> timelines = new HashMap<>();

  Committer(Task task, Manifests manifests) {
    this.task = task;
    this.manifests = manifests;
    chunks = task.shelf("chunk", TimeChunk.class);
    lastCommits = task.shelf("commit", Long.class);
    appendedSince = task.shelf("appended", SegmentFile.class);
  }

  void append(PipelineId id, List<SegmentFile> files, List<PipelineId> replacingJobs) {
    for (PipelineId job : replacingJobs) {
      files.forEach(file -> appendedSince.put(job.key() + "/" + file.path(), file));
    }
    commit(id, files, timeline(id.datasource()).append(files, System.currentTimeMillis()));
  }

  void replace(PipelineId job, List<SegmentFile> files) {
    List<SegmentFile> appended = takeAppendedSince(job);
    commit(
        job,
        files,
        timeline(job.datasource()).replace(files, appended, System.currentTimeMillis()));
  }

  void abandon(PipelineId job, List<SegmentFile> files) {
    takeAppendedSince(job);
    for (List<SegmentFile> some : Lists.partition(files, 1_000)) {
      task.send(
          Topic.CATALOG, 0, new Message.Abandon(some.stream().map(SegmentFile::path).toList()));
    }
  }

  private List<SegmentFile> takeAppendedSince(PipelineId job) {
    List<SegmentFile> files = appendedSince.list(job.key() + "/");
    files.forEach(file -> appendedSince.delete(job.key() + "/" + file.path()));
    return files;
  }

  private void commit(PipelineId id, List<SegmentFile> files, List<Segment> segments) {
    if (segments.isEmpty()) {
      return;
    }
    String datasource = id.datasource();
    long number = requireNonNull(lastCommits.get(datasource)) + 1;
    remember(datasource, number, segments);
    Counts counts = Counts.of(Counter.SEGMENTS_STORED, files.size());
    for (SegmentFile file : files) {
      counts =
          counts
              .plus(Counter.STORED, file.events())
              .plus(Counter.ROWS_STORED, file.rows())
              .plus(Counter.SEGMENT_BYTES_STORED, file.bytes());
    }
    Manifest manifest = new Manifest(Manifest.FORMAT, datasource, number, id.job(), segments);
    task.send(Topic.CATALOG, 0, new Message.Commit(id, counts), ManifestCodec.encode(manifest));
    task.commitSoon();
  }

  private Timeline timeline(String datasource) {
    if (lastCommits.get(datasource) == null) {
      adopt(datasource);
    }
    return timelines.computeIfAbsent(
        datasource, same -> new Timeline(chunks.list(datasource + "/")));
  }

  /** Deep storage can be older than the topics. A datasource goes on from the manifests it has. */
  private void adopt(String datasource) {
    try {
      Manifest stored = manifests.current(datasource);
      remember(datasource, stored.number(), stored.segments());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A chunk's segments must be in the order of their partition numbers. */
  private void remember(String datasource, long number, List<Segment> segments) {
    lastCommits.put(datasource, number);
    segments.stream()
        .map(TimeChunk::after)
        .forEach(chunk -> chunks.put(datasource + "/" + chunk.key(), chunk));
  }
}
