package io.millrace.writer.catalog;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.Change;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.Manifests;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;

/** Writes each commit to deep storage. Only then do its events count as stored. */
public record PublishStage(Fleet fleet, StageContext context, Manifests manifests)
    implements Stage {
  private static final String SUBJECT = "publishing";

  /** Waits for storage where it is, with no transaction open, since commits must stay in order. */
  @Override
  public void handle(Frame frame, long offset) {
    while (true) {
      try {
        publish(frame);
        fleet.problems().clear(SUBJECT);
        context.commitSoon();
        return;
      } catch (IOException e) {
        if (fleet.isClosing()) {
          throw new UncheckedIOException(e);
        }
        fleet.problems().retrying(SUBJECT, e);
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
      }
    }
  }

  private void publish(Frame frame) throws IOException {
    if (frame.message() instanceof Message.Commit commit) {
      Manifest manifest = Compressed.read(frame.payloadBytes(), Manifest.class);
      manifests.write(manifest);
      delete(manifest.deleted());
      Counts counts =
          manifest
              .change()
              .map(this::effect)
              .orElse(Counts.NONE)
              .plus(Counter.FILES_DELETED, manifest.deleted().size());
      context.report(
          new Report.Counted(commit.id(), commit.counts().plus(counts), Findings.NONE, null));
    } else if (frame.message() instanceof Message.Abandon abandon) {
      delete(abandon.paths());
    }
  }

  private void delete(List<String> paths) throws IOException {
    for (String path : paths) {
      SegmentFile.delete(manifests.storage(), path);
    }
  }

  /** Reading every adopted file to count its rows would hold up all other commits. */
  private Counts effect(Change change) {
    if (change.kind() == Change.Kind.MERGE) {
      return Counts.NONE;
    }
    Counts counts =
        Counts.of(
                Counter.SEGMENTS_HIDDEN,
                change.hidden().stream().map(Served::path).distinct().count())
            .plus(
                Counter.SEGMENTS_RESTORED,
                change.kind() == Change.Kind.ROLLBACK ? change.filesWritten() : 0);
    for (Served hidden : Served.joined(change.hidden())) {
      try {
        counts =
            hidden.file().isAdopted()
                ? counts.plus(Counter.SEGMENTS_UNCOUNTED, 1)
                : counts.plus(Counter.ROWS_HIDDEN, hidden.rows(manifests.storage()));
      } catch (IOException | RuntimeException e) {
        counts = counts.plus(Counter.SEGMENTS_UNCOUNTED, 1);
      }
    }
    return counts;
  }
}
