package io.millrace.parser;

import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;

/** Where one task takes the events of a stream, under one spec. */
interface Destination {
  Pipeline pipeline();

  void take(PolledRecords records, Poll poll);

  /** All the rows that it has sent towards segments. */
  default long rowsSent() {
    return 0;
  }

  void close();
}
