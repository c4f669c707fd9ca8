package io.millrace.ingest;

import io.millrace.chunk.Framing;
import io.millrace.event.Envelope;
import org.jspecify.annotations.Nullable;

/** Records of one Kafka partition, whose values lie end to end in one array. */
public interface PolledRecords {
  byte[] bytes();

  int count();

  /** Where a record's value starts, which is where the one before it ends. */
  int start(int record);

  long offset(int record);

  String origin(int record);

  /** Set if the record says itself what format it has. */
  default @Nullable Framing framing(int record) {
    return null;
  }

  /** Why all of a record's events must be rejected, if they must. */
  default @Nullable String objection(int record) {
    return null;
  }

  /** Null unless the pipeline's format reads it. */
  @Nullable Envelope envelope(int record);
}
