package io.millrace.ingest;

import io.millrace.format.BadEventException;
import java.util.List;

/**
 * What became of one batch of input, apart from the blocks that it filled.
 *
 * @param rejected counts events, of which a very large one has several rejections
 */
public record Outcome(
    long read, long filtered, long rejected, List<Rejection> rejections, List<Nulled> nulled) {
  /** An event that cannot be stored, as a range of the input. */
  public record Rejection(int from, int to, BadEventException.Kind kind, String reason) {}

  /** The first rejects, with their origins, and the values that became null. */
  public Findings findings(Origins origins) {
    return new Findings(
        rejections.stream()
            .limit(Math.min(Findings.REJECTS_KEPT, rejected))
            .map(each -> new Findings.Reject(origins.of(each.from), each.reason))
            .toList(),
        nulled);
  }
}
