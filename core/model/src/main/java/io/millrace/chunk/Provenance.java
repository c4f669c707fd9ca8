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
   * What has happened to an event. A job's time is when it was submitted.
   *
   * @param rejectedAt the time of the job that first rejected it, or when a stream did
   * @param storedAt the time of a replay that stored it before that job read it again
   */
  public record Past(long rejectedAt, @Nullable Long storedAt) {}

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
