package io.millrace.source;

import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;

/**
 * A job's source that divides and reads its input itself, or that needs something of its process.
 */
public interface BatchSource extends Source {
  /** It contacts nothing yet. */
  BatchInput open(Pipeline pipeline, ConnectorContext context);
}
