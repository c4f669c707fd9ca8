package io.millrace.writer.catalog;

import io.millrace.catalog.Manifests;
import io.millrace.fleet.streams.Stage;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.Report;
import io.millrace.ingest.Findings;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes each commit to deep storage. Only then do its events count as stored. */
public record PublishStage(Task task, Manifests manifests) implements Stage {
  @Override
  public void handle(Frame frame, long offset) {
    try {
      if (frame.message() instanceof Message.Commit commit) {
        manifests.write(ManifestCodec.decode(frame.payloadBytes()));
        task.report(new Report.Counted(commit.id(), commit.counts(), Findings.NONE));
        task.commitSoon();
      } else if (frame.message() instanceof Message.Abandon abandon) {
        for (String path : abandon.paths()) {
          manifests.storage().delete(path);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
