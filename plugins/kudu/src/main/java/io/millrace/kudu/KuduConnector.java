package io.millrace.kudu;

import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.sink.RowSink;
import io.millrace.source.BatchInput;
import io.millrace.source.Connector;
import org.jspecify.annotations.Nullable;

/** Scans and writes the tables of Kudu. */
public final class KuduConnector implements Connector {
  @Override
  public @Nullable BatchInput input(Pipeline pipeline, Source source) {
    return source instanceof Source.Kudu scan ? new KuduInput(pipeline, scan) : null;
  }

  @Override
  public @Nullable RowSink sink(Sink sink) {
    return sink instanceof Sink.Kudu table ? new KuduRows(table) : null;
  }
}
