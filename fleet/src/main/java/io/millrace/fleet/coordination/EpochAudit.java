package io.millrace.fleet.coordination;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.Report;
import java.util.HashSet;
import java.util.Set;

/**
 * Proves that an epoch's missing events will never come.
 *
 * <p>A block that was sent before an audit's marker arrives before it. So by the last answer each
 * block has been reported as arriving or leaving, or is held by a task. An epoch of which none of
 * this is true has no block left, however long the stages were paused.
 */
final class EpochAudit {
  private final Set<EpochId> unseen;
  private final SetMultimap<Hop, Integer> unanswered = HashMultimap.create();

  /** {@code asked} has the partitions of each hop that a marker was sent to. */
  EpochAudit(Set<EpochId> unfinished, SetMultimap<Hop, Integer> asked) {
    unseen = new HashSet<>(unfinished);
    unanswered.putAll(asked);
  }

  void reported(Report report) {
    if (report instanceof Report.Held held) {
      unseen.remove(new EpochId(held.id(), held.epoch()));
    } else if (report instanceof Report.Counted counted && counted.consumed() != null) {
      unseen.remove(new EpochId(counted.id(), counted.consumed().epoch()));
    }
  }

  /** With the last answer, returns the epochs that have lost events. */
  Set<EpochId> answered(Message.Audited answer) {
    unseen.removeAll(answer.epochs());
    return unanswered.remove(answer.hop(), answer.partition()) && unanswered.isEmpty()
        ? Set.copyOf(unseen)
        : Set.of();
  }
}
