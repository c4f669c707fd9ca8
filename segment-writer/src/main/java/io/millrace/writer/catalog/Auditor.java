package io.millrace.writer.catalog;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Hop;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.Report;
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

  private final Task task;
  private final Epochs epochs;
  private final Map<String, Counts> countsAtStart = new HashMap<>();
  private final SetMultimap<Hop, Integer> unanswered = HashMultimap.create();
  private EpochAudit ofEpochs = new EpochAudit(Set.of(), unanswered);
  private long audit;
  private long startedAt = System.currentTimeMillis();

  Auditor(Task task, Epochs epochs) {
    this.epochs = epochs;
    this.task = task;
  }

  boolean isDue() {
    return System.currentTimeMillis() - startedAt
        > (unanswered.isEmpty() ? PERIOD_MILLIS : PATIENCE_MILLIS);
  }

  void start(Collection<Account> accounts) {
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
        task.broadcast(hop.topic, new Message.Audit(audit));
        IntStream.range(0, task.partitions(hop.topic))
            .forEach(partition -> unanswered.put(hop, partition));
      }
    }
    ofEpochs = new EpochAudit(epochs.unfinished(), unanswered);
  }

  void reported(Report report) {
    ofEpochs.reported(report);
  }

  /** The accounts that an answer changes. */
  List<Account> apply(Message.Audited answer, Collection<Account> accounts) {
    if (answer.audit() == audit) {
      ofEpochs.answered(answer).forEach(epochs::writeOff);
    }
    Hop hop = answer.hop();
    boolean complete =
        answer.audit() == audit
            && unanswered.remove(hop, answer.partition())
            && !unanswered.containsKey(hop);
    List<Account> changed = new ArrayList<>();
    for (Account before : accounts) {
      String key = before.id().key();
      Account account =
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
