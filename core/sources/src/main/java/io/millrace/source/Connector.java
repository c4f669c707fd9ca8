package io.millrace.source;

import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.sink.RowSink;
import org.jspecify.annotations.Nullable;

/**
 * Reaches a system whose client is too heavy for the core. It is found through {@code
 * META-INF/services/io.millrace.source.Connector}. Each method returns null for what is not its
 * own, and contacts nothing.
 */
public interface Connector {
  default @Nullable BatchInput input(Pipeline pipeline, Source source) {
    return null;
  }

  default @Nullable RowSink sink(Sink sink) {
    return null;
  }

  default @Nullable RowLookup lookup(Source.HBase tables) {
    return null;
  }
}
