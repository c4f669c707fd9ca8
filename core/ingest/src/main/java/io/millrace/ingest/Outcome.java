package io.millrace.ingest;

import io.millrace.chunk.Provenance;
import io.millrace.event.BadEventException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What became of one batch of input, apart from the blocks that it filled.
 *
 * @param rejected counts events, of which a very large one has several rejections
 * @param unvalued null if no event was stored
 */
public record Outcome(
    long read,
    long filtered,
    long rejected,
    List<Rejection> rejections,
    List<NulledCount> nulled,
    @Nullable List<EmptyColumn> unvalued) {
  /**
   * An event that cannot be stored, as a range of the input.
   *
   * @param whole false if the bytes cannot be read again, being only part of an event
   */
  public record Rejection(
      byte[] input,
      int from,
      int to,
      BadEventException cause,
      Provenance provenance,
      boolean whole) {}

  /** What became of several batches, as if they were one. */
  public static Outcome sum(List<Outcome> outcomes) {
    Findings findings =
        outcomes.stream().map(Outcome::findings).reduce(Findings.NONE, Findings::plus);
    return new Outcome(
        outcomes.stream().mapToLong(Outcome::read).sum(),
        outcomes.stream().mapToLong(Outcome::filtered).sum(),
        outcomes.stream().mapToLong(Outcome::rejected).sum(),
        outcomes.stream().flatMap(each -> each.rejections.stream()).toList(),
        findings.nulled(),
        findings.unvalued());
  }

  public Findings findings() {
    return new Findings(
        rejections.stream()
            .limit(Math.min(Findings.REJECTS_KEPT, rejected))
            .map(each -> new Findings.Reject(each.provenance.origin(), each.cause.reason()))
            .toList(),
        nulled,
        unvalued);
  }
}
