package io.millrace.parser;

import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Pack;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;

/** Decides which records of a stream are parsed. For a topic of the fleet's cluster, all are. */
interface Deduplicator {
  /**
   * Whether a spec is the one for a pack. One that names another topic is for another application,
   * which is about to replace this. One that reads keys and headers starts with the first pack that
   * has them.
   */
  default boolean suits(Pipeline spec, Pack pack) {
    return spec.source() instanceof Source.Kafka kafka
        && kafka.reads(pack.source().topic())
        && !(spec.format().readsEnvelope() && pack.envelopes().isEmpty());
  }

  /** What it remembers of them commits with their rows. */
  default PolledRecords admit(Pipeline spec, Message.Packed.Origin origin, Pack pack) {
    return pack;
  }
}
