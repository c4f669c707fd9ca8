package io.millrace.cli;

import com.google.common.io.MoreFiles;
import io.millrace.columns.Json;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.rejects.Reject;
import io.millrace.ingest.Outcome;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rejects of a job that has no broker, as JSON lines. The file is made when the first
 * comes.
 */
final class RejectFile implements Consumer<Outcome.Rejection>, Closeable {
  private final PipelineId job;
  private final Path path;
  private @Nullable OutputStream out;

  /** One line. */
  record Entry(String origin, String kind, String reason, String event) {}

  RejectFile(DataDir dataDir, String datasource) {
    job = PipelineId.newJob("load", datasource);
    path = dataDir.rejects().resolve(job.job() + ".jsonl");
  }

  @Override
  public void accept(Outcome.Rejection rejection) {
    Reject reject = Reject.of(job, rejection);
    try {
      if (out == null) {
        MoreFiles.createParentDirectories(path);
        out = new BufferedOutputStream(Files.newOutputStream(path));
      }
      out.write(
          Json.write(new Entry(reject.origin(), reject.kind(), reject.reason(), reject.shown())));
      out.write('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
      Messages.say("the rejects are in " + path);
    }
  }
}
