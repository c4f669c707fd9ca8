package io.millrace.fleet.rejects;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;

/**
 * Finds the rejects of events that a stream had rejected before, with no reset on record between
 * the two. That happens when its consumer group is moved with Kafka's own tools.
 */
final class Repeats {
  private final Supplier<RejectLog> logs;
  private final BiPredicate<Reject, Long> isReadAgain;

  /** {@code isReadAgain} tells, from a reject and its offset, whether a reset took its place. */
  Repeats(Supplier<RejectLog> logs, BiPredicate<Reject, Long> isReadAgain) {
    this.logs = logs;
    this.isReadAgain = isReadAgain;
  }

  /** Their offsets in the rejects topic. Equal lines of one record are rejected at one time. */
  Set<Long> offsets() {
    Set<Long> suspects = behindEarlierOnes();
    Set<Long> repeats = new HashSet<>();
    if (suspects.isEmpty()) {
      return repeats;
    }
    Map<Long, Long> firstTimes = new HashMap<>();
    try (RejectLog log = logs.get()) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        if (!reject.id().isJob()
            && suspects.contains(reject.identity())
            && !isReadAgain.test(reject, log.offset())
            && firstTimes.computeIfAbsent(reject.identity(), same -> log.time()) != log.time()) {
          repeats.add(log.offset());
        }
      }
    }
    return repeats;
  }

  /** A partition is read in order, so only these can be repeats, and the rest need no memory. */
  private Set<Long> behindEarlierOnes() {
    Set<Long> identities = new HashSet<>();
    Map<String, Long> furthest = new HashMap<>();
    try (RejectLog log = logs.get()) {
      for (Reject reject = log.next(); reject != null; reject = log.next()) {
        RecordOrigin origin = reject.id().isJob() ? null : RecordOrigin.of(reject).orElse(null);
        if (origin != null && origin.offset() <= furthest.getOrDefault(origin.partition(), -1L)) {
          identities.add(reject.identity());
        } else if (origin != null) {
          furthest.put(origin.partition(), origin.offset());
        }
      }
    }
    return identities;
  }
}
