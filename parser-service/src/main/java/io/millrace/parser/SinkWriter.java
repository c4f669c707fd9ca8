package io.millrace.parser;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.process.ReportingRetryPolicy;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.PolledRecords;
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
  private final StageContext context;
  private final Tally tally;
  private final Loader loader;

  SinkWriter(Fleet fleet, StageContext context, PipelineId id, Pipeline pipeline) {
    this.pipeline = pipeline;
    this.context = context;
    tally = new Tally(fleet.metrics(), context, id);
    loader = new Loader(pipeline, fleet.surroundings(null), waiting(fleet, "sink", id));
  }

  /** Waits until the stream's spec changes, which may name another server or stop the stream. */
  static ReportingRetryPolicy waiting(Fleet fleet, String server, PipelineId id) {
    StoredSpec[] seen = {fleet.specs().submission(id)};
    return new ReportingRetryPolicy(
        fleet,
        server + " of " + id.datasource(),
        () -> {
          StoredSpec before = seen[0];
          seen[0] = fleet.specs().submission(id);
          return !(seen[0] instanceof StreamSpec stream && stream.suspended())
              && seen[0].equals(before);
        });
  }

  @Override
  public Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public void take(PolledRecords records, OffsetRange consumed, Deadline deadline, int shards) {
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
    context.commitSoon();
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(loader);
  }
}
