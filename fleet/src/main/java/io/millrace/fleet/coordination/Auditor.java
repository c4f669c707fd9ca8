package io.millrace.fleet.coordination;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Tells events that are on their way from events that are gone.
 *
 * <p>It notes what has been sent over each hop, and then sends a marker down every partition. Once
 * every marker is answered, all of that must have been received. Later traffic can hide a small
 * loss until the pipeline next pauses, but an audit never reports one that did not happen.
 */
final class Auditor {
  private static final long PERIOD_MILLIS = 15_000;

  /** After this long a marker may have been lost too, and the audit starts again. */
  private static final long PATIENCE_MILLIS = 120_000;

  private final StageContext context;
  private final Epochs epochs;
  private final Map<String, Counts> countsAtStart = new HashMap<>();
  private final SetMultimap<Hop, Integer> unanswered = HashMultimap.create();
  private EpochAudit ofEpochs = new EpochAudit(Set.of(), unanswered);
  private long audit;
  private long startedAt = System.currentTimeMillis();

  Auditor(StageContext context, Epochs epochs) {
    this.epochs = epochs;
    this.context = context;
  }

  boolean isDue() {
    return System.currentTimeMillis() - startedAt
        > (unanswered.isEmpty() ? PERIOD_MILLIS : PATIENCE_MILLIS);
  }

  void start(Collection<PipelineState> accounts) {
    if (!isDue()) {
      return;
    }
    audit = ThreadLocalRandom.current().nextLong();
    startedAt = System.currentTimeMillis();
    countsAtStart.clear();
    unanswered.clear();
    accounts.forEach(account -> countsAtStart.put(account.id().key(), account.counts()));
    for (Hop hop : Hop.values()) {
      if (accounts.stream().anyMatch(account -> account.pending(hop) != 0)) {
        context.broadcast(hop.topic, new Message.Audit(audit, context.partition()));
        IntStream.range(0, context.partitions(hop.topic))
            .forEach(partition -> unanswered.put(hop, partition));
      }
    }
    ofEpochs = new EpochAudit(epochs.unfinished(), unanswered);
  }

  void reported(Report report) {
    ofEpochs.reported(report);
  }

  /** The accounts that an answer changes. */
  List<PipelineState> apply(Message.Audited answer, Collection<PipelineState> accounts) {
    if (answer.audit() == audit) {
      ofEpochs.answered(answer).forEach(epochs::writeOff);
    }
    Hop hop = answer.hop();
    boolean complete =
        answer.audit() == audit
            && unanswered.remove(hop, answer.partition())
            && !unanswered.containsKey(hop);
    List<PipelineState> changed = new ArrayList<>();
    for (PipelineState before : accounts) {
      String key = before.id().key();
      PipelineState account =
          before.holding(hop, answer.partition(), answer.held().getOrDefault(key, 0L));
      long sentSince =
          account.counts().get(hop.sent)
              - countsAtStart.getOrDefault(key, account.counts()).get(hop.sent);
      long missing = account.counts().inTransit(hop) - sentSince;
      if (complete && countsAtStart.containsKey(key) && missing > 0) {
        account = account.plus(Counts.of(hop.missing, missing), Findings.NONE);
      }
      if (!account.equals(before)) {
        changed.add(account);
      }
    }
    return changed;
  }
}
