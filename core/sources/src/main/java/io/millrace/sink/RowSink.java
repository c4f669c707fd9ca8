package io.millrace.sink;

import io.millrace.chunk.Split;
import io.millrace.event.Row;
import io.millrace.ingest.RowMaker;
import io.millrace.pipeline.Sink;
import io.millrace.source.ConnectorContext;
import io.millrace.sql.SqlRows;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One writer to a sink, used by one thread. An {@link IOException} or an {@link
 * UnreachableException} may pass, and the call can be made again. Any other {@link
 * BadInputException} means that the sink is set up wrongly.
 */
public interface RowSink extends RowMaker.Writer, Closeable {
  /** Fails if rows could not be written now. */
  void check() throws IOException;

  /** Checks it, and readies it for a job. One writer is told, before any has a row. */
  default void beginJob(List<Split> inputs) throws IOException {
    check();
  }

  /** The job has succeeded. The same writer is told. */
  default void endJob() throws IOException {}

  /** Applies the rows in order. All but those that it refuses are durable when it returns. */
  @Override
  Map<Integer, String> write(List<Row> rows) throws IOException;

  /** A job has no more rows for this writer. */
  default void finish() throws IOException {}

  @Override
  default void close() throws IOException {}

  /** It contacts nothing yet. */
  static RowSink of(Sink sink, ConnectorContext surroundings) {
    if (sink instanceof Sink.Solr solr) {
      return new SolrRows(solr.collection());
    }
    if (sink instanceof Sink.Sql table) {
      return new SqlRows(table, surroundings.plugins()::loaders);
    }
    if (sink instanceof Sink.Printed lines) {
      return new StandardOutputRows(lines);
    }
    if (sink instanceof Sink.TextFiles files) {
      return new TextFileRows(files);
    }
    if (sink instanceof Sink.Folder folder && folder.location().getScheme().equals("file")) {
      return new FileRows(new LocalFolder(Path.of(folder.location())));
    }
    return surroundings.connect(connector -> connector.sink(sink));
  }
}
