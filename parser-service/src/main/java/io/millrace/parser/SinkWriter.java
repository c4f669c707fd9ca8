package io.millrace.parser;

import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import io.millrace.sink.Loader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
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

  SinkWriter(StageContext context, Pipeline pipeline, Loader loader, Tally tally) {
    this.context = context;
    this.pipeline = pipeline;
    this.loader = loader;
    this.tally = tally;
  }

  @Override
  public Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public void take(PolledRecords records, Poll poll) {
    try {
      Outcome outcome = loader.load(records);
      tally.report(
          pipeline,
          outcome,
          Tally.loaded(outcome)
              .plus(Counter.INPUT_BYTES, records.start(records.count()) - records.start(0)),
          poll.consumed(),
          poll.deadline(),
          List.of());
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
