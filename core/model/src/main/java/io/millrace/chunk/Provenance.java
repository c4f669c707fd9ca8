package io.millrace.chunk;

import io.millrace.event.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * Where a rejected event came from, and all that decoding it again needs beside its bytes.
 *
 * @param past set by a replay
 */
public record Provenance(
    String origin,
    @Nullable Header header,
    @Nullable Framing framing,
    @Nullable Envelope envelope,
    @Nullable Past past) {
  /**
   * The event's first rejection, which a replay hands on if it rejects it again.
   *
   * @param job null for a stream
   * @param source a hash of the job's input source
   * @param topicId that of a stream's topic
   */
  public record Past(
      long rejectedAt, @Nullable String job, long source, @Nullable String topicId) {}

  public Provenance(
      String origin,
      @Nullable Header header,
      @Nullable Framing framing,
      @Nullable Envelope envelope) {
    this(origin, header, framing, envelope, null);
  }

  public Provenance with(Past known) {
    return new Provenance(origin, header, framing, envelope, known);
  }
}
