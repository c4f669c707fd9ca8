package io.millrace.hbase;

import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.sink.RowSink;
import io.millrace.source.BatchInput;
import io.millrace.source.Connector;
import io.millrace.source.RowLookup;
import org.jspecify.annotations.Nullable;

/** Scans, looks up and writes the rows of HBase. */
public final class HBaseConnector implements Connector {
  @Override
  public @Nullable BatchInput input(Pipeline pipeline, Source source) {
    return source instanceof Source.HBase tables ? new HBaseInput(tables) : null;
  }

  @Override
  public @Nullable RowSink sink(Sink sink) {
    return sink instanceof Sink.HBase table ? new HBaseRows(table) : null;
  }

  @Override
  public RowLookup lookup(Source.HBase tables) {
    return new HBaseInput(tables);
  }
}
