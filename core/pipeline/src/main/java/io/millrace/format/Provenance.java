package io.millrace.format;

import org.jspecify.annotations.Nullable;

/**
 * Where a rejected event came from, and all that decoding it again needs beside its bytes.
 *
 * @param firstRejectedAt set by a replay: when the event was rejected, or its job was submitted
 */
public record Provenance(
    String origin,
    @Nullable Header header,
    @Nullable Framing framing,
    @Nullable Envelope envelope,
    @Nullable Long firstRejectedAt) {
  public Provenance(
      String origin,
      @Nullable Header header,
      @Nullable Framing framing,
      @Nullable Envelope envelope) {
    this(origin, header, framing, envelope, null);
  }

  /** The first time stands. */
  public Provenance rejectedAt(long time) {
    return firstRejectedAt != null ? this : new Provenance(origin, header, framing, envelope, time);
  }
}
