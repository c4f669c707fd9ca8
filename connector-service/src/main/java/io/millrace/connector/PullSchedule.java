package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetClient;
import io.millrace.fleet.Replicas;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.fleet.wire.Submission;
import io.millrace.fleet.wire.Topic;
import io.millrace.pipeline.Source;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts the jobs of the streams that pull, and forgets old ones. Should two replicas both start a
 * pull, the catalog refuses the second to commit.
 */
record PullSchedule(Fleet fleet, Supplier<Replicas> replicas) {
  private static final Duration RETRY = Duration.ofMinutes(1);
  private static final int PULLS_KEPT = 20;

  void run(List<Submission> streams) {
    Set<String> subjects = new HashSet<>();
    for (Submission stream : streams) {
      if (fleet.specs().source(stream) instanceof Source.Pulls source
          && replicas.get().roster().owns(stream.id().datasource())) {
        subjects.add(subject(stream.id().datasource()));
        run(stream, source.period());
      }
    }
    List.copyOf(fleet.problems().current().keySet()).stream()
        .filter(subject -> subject.startsWith(subject("")) && !subjects.contains(subject))
        .forEach(fleet.problems()::clear);
  }

  private void run(Submission stream, Duration period) {
    String datasource = stream.id().datasource();
    List<Submission> pulls =
        fleet.specs().refresh().stream()
            .filter(each -> each.id().isPull() && each.id().datasource().equals(datasource))
            .sorted(Comparator.comparingLong(Submission::time).reversed())
            .toList();
    Map<String, Account> accounts = fleet.accounts().refresh();
    if (pulls.isEmpty() || isDue(stream, period, pulls.get(0), accounts)) {
      new FleetClient(fleet).send(stream.pulling());
      pulls.stream()
          .skip(PULLS_KEPT)
          .forEach(pull -> retire(pull.id(), accounts.get(pull.id().key())));
    }
  }

  private boolean isDue(
      Submission stream, Duration period, Submission last, Map<String, Account> accounts) {
    Job job = requireNonNull(Account.latest(last.id(), accounts).job());
    if (!job.isOver()) {
      return false;
    }
    String subject = subject(stream.id().datasource());
    if (job.failure() == null) {
      fleet.problems().clear(subject);
    } else {
      fleet.problems().report(subject, job.failure());
    }
    Duration wait = job.failure() == null ? period : Collections.min(List.of(period, RETRY));
    return stream.time() > last.time()
        || System.currentTimeMillis() >= last.time() + wait.toMillis();
  }

  /** A pull with rejects is kept, since whether they can be replayed depends on how it ended. */
  private void retire(PipelineId pull, @Nullable Account account) {
    if (account == null
        || requireNonNull(account.job()).phase() != Job.Phase.ENDED
        || account.counts().get(Counter.REJECTED) > 0) {
      return;
    }
    new FleetClient(fleet).report(new Report.Retired(pull, Counts.NONE));
    if (account.counts().equals(Counts.NONE)) {
      for (Topic table : List.of(Topic.SPECS, Topic.LEDGER)) {
        fleet.broker().send(fleet.topics().name(table), Collections.singletonMap(pull.key(), null));
      }
    }
  }

  private static String subject(String datasource) {
    return "last pull of " + datasource;
  }
}
