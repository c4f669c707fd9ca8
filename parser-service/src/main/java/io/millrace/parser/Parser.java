package io.millrace.parser;

import io.millrace.columns.TooLargeException;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Problems;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.window.Router;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.wire.Consumed;
import io.millrace.fleet.wire.Deadline;
import io.millrace.fleet.wire.Flow;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.format.BadInputException;
import io.millrace.format.Chunk;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.Polled;
import io.millrace.pipeline.Pipeline;
import java.io.UncheckedIOException;
import org.apache.commons.io.IOUtils;

/** Parses one pipeline's input in one task, and sends on blocks, rejects and counts. */
final class Parser implements Destination {
  private final Task task;
  private final Tally tally;
  private final Router router;
  private final Pipeline pipeline;
  private final Flow flow;
  private final Ingester ingester;
  private Counts sent = Counts.NONE;
  private long rowsSent;

  Parser(Fleet fleet, Task task, PipelineId id, Pipeline pipeline) {
    this.task = task;
    this.pipeline = pipeline;
    tally = new Tally(fleet.metrics(), task, id);
    router = new Router(task);
    flow = Flow.of(id, pipeline, fleet.settings().publishPeriod());
    ingester = new Ingester(pipeline, fleet.surroundings(null)::compile);
  }

  @Override
  public Pipeline pipeline() {
    return pipeline;
  }

  @Override
  public long rowsSent() {
    return rowsSent;
  }

  /**
   * If what the format needs cannot be had, the job fails. A stream would wait, but others share
   * this task.
   */
  void parse(Message.RawChunk raw, byte[] bytes) {
    sent = Counts.of(Counter.RAW_BYTES_RECEIVED, bytes.length);
    Outcome outcome;
    try {
      outcome =
          ingester.ingest(
              raw.file(),
              raw.ordinal(),
              new Chunk(raw.place(), bytes),
              sink(flow, Deadline.NONE, raw.shards()));
    } catch (BadInputException
        | UncheckedIOException
        | TooLargeException
        | IllegalArgumentException
        | LinkageError e) {
      long events = sent.get(Counter.PARSED_SENT) + sent.get(Counter.ROLLED_UP_SENT);
      task.report(
          new Report.Failed(flow.id(), sent.plus(Counter.READ, events), Problems.describe(e)));
      return;
    }
    tally.report(pipeline, outcome, sent.plus(Counter.INPUT_BYTES, bytes.length), null);
  }

  @Override
  public void take(Polled pack, Consumed consumed, Deadline deadline, int shards) {
    sent = Counts.of(Counter.INPUT_BYTES, pack.start(pack.count()) - pack.start(0));
    Outcome outcome = ingester.ingest(pack, sink(flow.inEpoch(consumed.epoch()), deadline, shards));
    tally.report(pipeline, outcome, sent, consumed);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(ingester);
  }

  /** Rows that do not roll up have no use for the roll-up service, and go straight to a writer. */
  private Ingester.Sink sink(Flow current, Deadline deadline, int shards) {
    return (interval, rows) -> {
      Window.Key key = new Window.Key(current, interval);
      rowsSent += rows.count();
      sent =
          rows.schema().rollup()
              ? sent.plus(Counter.PARSED_SENT, router.toRollup(key, rows, deadline, shards))
              : sent.plus(Counter.ROLLED_UP_SENT, router.toWriter(key, rows, deadline));
    };
  }
}
