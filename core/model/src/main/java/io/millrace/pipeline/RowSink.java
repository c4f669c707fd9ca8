package io.millrace.pipeline;

import io.millrace.chunk.Split;
import io.millrace.event.Row;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * One writer to a sink, used by one thread. An {@link IOException} or an {@link
 * UnreachableException} may pass, and the call can be made again. Any other {@link
 * BadInputException} means that the sink is set up wrongly.
 */
public interface RowSink extends Closeable {
  /** Fails if rows could not be written now. */
  void check() throws IOException;

  /** Checks it, and readies it for a job. One writer is told, before any has a row. */
  default void beginJob(List<Split> inputs) throws IOException {
    check();
  }

  /** The job has succeeded. The same writer is told. */
  default void endJob() throws IOException {}

  /** Applies the rows in order. All but those that it refuses are durable when it returns. */
  Map<Integer, String> write(List<Row> rows) throws IOException;

  /** A job has no more rows for this writer. */
  default void finish() throws IOException {}

  @Override
  default void close() throws IOException {}
}
