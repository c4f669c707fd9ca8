package io.millrace.fleet.coordination;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Tells events that are on their way from events that are gone.
 *
 * <p>It notes what has been sent over each hop, and then sends a marker down every partition. A
 * block that was sent before a marker arrives before it, so once every marker is answered, all of
 * that must have been received. Later traffic can hide a small loss until the pipeline next pauses,
 * but an audit never reports one that did not happen.
 */
final class Auditor {
  private static final long PERIOD_MILLIS = 15_000;

  /** No commit waits for an audit while all rows are in open segments, and each has its cost. */
  private static final long OPEN_PERIOD_MILLIS = 120_000;

  /** After this long a marker may have been lost too, and the audit starts again. */
  private static final long PATIENCE_MILLIS = 120_000;

  private final StageContext context;
  private final PipelineStates states;
  private final Epochs epochs;
  private final Predicate<EpochId> isOpen;
  private final Map<PipelineId, Counts> countsAtStart = new HashMap<>();
  private final SetMultimap<Hop, Integer> unanswered = HashMultimap.create();

  /** The epochs of which no block has been held, or has come or gone, since the audit began. */
  private final Set<EpochId> unseen = new LinkedHashSet<>();

  private long audit = -1;
  private long startedAt;

  Auditor(StageContext context, PipelineStates states, Epochs epochs, Predicate<EpochId> isOpen) {
    this.context = context;
    this.states = states;
    this.epochs = epochs;
    this.isOpen = isOpen;
    startedAt = context.clock().millis();
  }

  boolean isDue() {
    // A clock that was set back must not put audits off.
    long age = Math.abs(context.clock().millis() - startedAt);
    return age > (unanswered.isEmpty() ? PERIOD_MILLIS : PATIENCE_MILLIS)
        && !(states.underWay().isEmpty() && epochs.streams().isEmpty())
        && (age > OPEN_PERIOD_MILLIS || !isAllOpen());
  }

  private boolean isAllOpen() {
    Set<EpochId> unfinished = epochs.unfinished();
    Set<PipelineId> streams = unfinished.stream().map(EpochId::stream).collect(Collectors.toSet());
    return unfinished.stream().allMatch(isOpen)
        && streams.containsAll(epochs.streams())
        && states.underWay().stream().allMatch(state -> streams.contains(state.id()));
  }

  /** No other audit of this coordinator may have the same number. */
  void start(long number) {
    audit = number;
    startedAt = context.clock().millis();
    countsAtStart.clear();
    unanswered.clear();
    unseen.clear();
    unseen.addAll(epochs.unfinished());
    states.underWay().forEach(state -> countsAtStart.put(state.id(), state.counts()));
    for (Hop hop : Hop.values()) {
      if (states.underWay().stream().anyMatch(state -> state.pending(hop) != 0)) {
        context.broadcast(hop.topic, new Message.Audit(audit, context.partition()));
        IntStream.range(0, context.partitions(hop.topic))
            .forEach(partition -> unanswered.put(hop, partition));
      }
    }
  }

  void saw(EpochId epoch) {
    unseen.remove(epoch);
  }

  /**
   * Returns the pipelines that an answer changes. The last one gives up the epochs that no one saw.
   */
  List<PipelineState> answered(Message.Audited answer) {
    Hop hop = answer.hop();
    boolean awaited = answer.audit() == audit && unanswered.remove(hop, answer.partition());
    if (awaited) {
      unseen.removeAll(answer.epochs());
      if (unanswered.isEmpty()) {
        unseen.forEach(epochs::writeOff);
      }
    }
    List<PipelineState> changed = new ArrayList<>();
    for (PipelineState before : states.underWay()) {
      long held = answer.held().getOrDefault(before.id().key(), 0L);
      PipelineState state = before.holding(hop, answer.partition(), held);
      if (awaited && !unanswered.containsKey(hop)) {
        state = state.plus(Counts.of(hop.missing, missing(state, hop)), Findings.NONE);
      }
      if (!state.equals(before)) {
        changed.add(state);
      }
    }
    return changed;
  }

  private long missing(PipelineState state, Hop hop) {
    Counts atStart = countsAtStart.getOrDefault(state.id(), Counts.NONE);
    long sentSince = state.counts().get(hop.sent) - atStart.get(hop.sent);
    return Math.max(0, state.counts().inTransit(hop) - sentSince);
  }
}
