package io.millrace.writer.catalog;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.catalog.Manifests;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.streams.Stage;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.Report;
import io.millrace.ingest.Findings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;

/** Writes each commit to deep storage. Only then do its events count as stored. */
public record PublishStage(Fleet fleet, Task task, Manifests manifests) implements Stage {
  private static final String SUBJECT = "publishing";

  /** Waits for storage where it is, with no transaction open, since commits must stay in order. */
  @Override
  public void handle(Frame frame, long offset) {
    while (true) {
      try {
        publish(frame);
        fleet.problems().clear(SUBJECT);
        task.commitSoon();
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
      manifests.write(ManifestCodec.decode(frame.payloadBytes()));
      task.report(new Report.Counted(commit.id(), commit.counts(), Findings.NONE));
    } else if (frame.message() instanceof Message.Abandon abandon) {
      for (String path : abandon.paths()) {
        manifests.storage().delete(path);
      }
    }
  }
}
