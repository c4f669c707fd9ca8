package io.millrace.parser;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.Waiting;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Consumed;
import io.millrace.fleet.wire.Deadline;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Submission;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.Polled;
import io.millrace.pipeline.Pipeline;
import io.millrace.sink.Loader;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.IOUtils;

/**
 * Writes a stream's rows to its sink before their offsets commit, so that each arrives at least
 * once.
 */
final class SinkWriter implements Destination {
  private final Pipeline pipeline;
  private final Task task;
  private final Tally tally;
  private final Loader loader;

  SinkWriter(Fleet fleet, Task task, PipelineId id, Pipeline pipeline) {
    this.pipeline = pipeline;
    this.task = task;
    tally = new Tally(fleet.metrics(), task, id);
    loader = new Loader(pipeline, fleet.surroundings(null), waiting(fleet, "sink", id));
  }

  /** Waits until the stream's spec changes, which may name another server or stop the stream. */
  static Waiting waiting(Fleet fleet, String server, PipelineId id) {
    Submission[] seen = {fleet.specs().submission(id)};
    return new Waiting(
        fleet,
        server + " of " + id.datasource(),
        () -> {
          Submission before = seen[0];
          seen[0] = fleet.specs().submission(id);
          return !seen[0].suspended() && seen[0].equals(before);
        });
  }

  @Override
  public Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public void take(Polled records, Consumed consumed, Deadline deadline, int shards) {
    try {
      Outcome outcome = loader.load(records);
      tally.report(
          pipeline,
          outcome,
          Tally.loaded(outcome)
              .plus(Counter.INPUT_BYTES, records.start(records.count()) - records.start(0)),
          consumed);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // No transaction may be open if the next batch has to wait for the sink.
    task.commitSoon();
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(loader);
  }
}
