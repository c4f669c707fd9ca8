package io.millrace.sink;

import static java.util.Objects.requireNonNull;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.event.Row;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.PolledRecords;
import io.millrace.ingest.SinkIngester;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.source.ConnectorContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Takes batches of a pipeline's input into its sink, and waits while that is down. It is used by
 * one thread.
 */
public final class Loader implements Closeable {
  /** A row that changes more often than this is written by the stream of its changes anyway. */
  private static final int MAX_RECHECKS = 5;

  private final @Nullable Recheck recheck;
  private final SinkIngester rows;
  private final RowSink sink;
  private final Throttle throttle;
  private final RetryPolicy retries;

  public Loader(Pipeline pipeline, ConnectorContext context, RetryPolicy retries) {
    this(
        pipeline,
        context,
        ((Sink) pipeline.destination()).open(context.plugins()),
        new Throttle(pipeline.tuning().pace()),
        retries);
  }

  public Loader(
      Pipeline pipeline,
      ConnectorContext context,
      RowSink sink,
      Throttle throttle,
      RetryPolicy retries) {
    rows = new SinkIngester(pipeline, context::compile);
    recheck = Recheck.of(pipeline);
    this.sink = sink;
    this.throttle = throttle;
    this.retries = retries;
  }

  public Outcome load(Split split, Chunk chunk) throws IOException {
    Outcome outcome = rows.load(split.name(), split.ordinal(), chunk, this::write);
    Chunk latest = chunk;
    for (int round = 0; recheck != null && round < MAX_RECHECKS; round++) {
      Chunk written = latest;
      latest = retries.persist(() -> requireNonNull(recheck).changedSince(written));
      if (latest.bytes().length == 0) {
        break;
      }
      var unused = rows.load(split.name(), split.ordinal(), latest, this::write);
    }
    return outcome;
  }

  public Outcome load(PolledRecords records) throws IOException {
    return rows.load(records, this::write);
  }

  public void finish() throws IOException {
    retries.persist(
        () -> {
          sink.finish();
          return true;
        });
  }

  public void endJob() throws IOException {
    retries.persist(
        () -> {
          sink.endJob();
          return true;
        });
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(rows, sink);
  }

  private Map<Integer, String> write(List<Row> batch) throws IOException {
    return throttle.write(batch, some -> retries.persist(() -> sink.write(some)));
  }
}
