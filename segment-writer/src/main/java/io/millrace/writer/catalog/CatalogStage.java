package io.millrace.writer.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.catalog.Manifests;
import io.millrace.fleet.Problems;
import io.millrace.fleet.ledger.Account;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Job;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.streams.Shelf;
import io.millrace.fleet.streams.Stage;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Hop;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.fleet.wire.Topic;
import io.millrace.ingest.Findings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads every stage's reports, in order. */
public final class CatalogStage implements Stage {
  private final Task task;
  private final Problems problems;
  private final Shelf<Account> shelf;
  private final Committer committer;
  private final Jobs jobs;
  private final Auditor auditor;

  /** The accounts that still have something under way, by pipeline key. */
  private final Map<String, Account> open = new HashMap<>();

  public CatalogStage(Task task, Manifests manifests, Problems problems) {
    this.task = task;
    this.problems = problems;
    shelf = task.shelf("account", Account.class);
    shelf.forEach("", this::track);
    committer = new Committer(task, manifests);
    jobs = new Jobs(task, committer);
    auditor = new Auditor(task);
    task.tickWhen(Topic.REPORTS, () -> !open.isEmpty() && auditor.isDue());
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Report report) {
      String key = report.id().key();
      Account account = open.containsKey(key) ? open.get(key) : shelf.get(key);
      save(
          apply(requireNonNullElse(account, Account.empty(report.id())), report),
          report.counts().get(Counter.STORED) > 0);
    } else if (frame.message() instanceof Message.Tick) {
      auditor.start(open.values());
    } else if (frame.message() instanceof Message.Audited answer) {
      for (Account account : auditor.apply(answer, open.values())) {
        save(account, false);
      }
    }
  }

  private Account apply(Account before, Report report) {
    Findings findings =
        report instanceof Report.Counted counted ? counted.findings() : Findings.NONE;
    Account account = before.plus(report.counts(), findings);
    Job job = account.job();
    if (report instanceof Report.Held held) {
      account = account.holding(held.hop(), held.partition(), held.held());
      if (job != null) {
        jobs.uploaded(held.id(), held.files());
      } else if (!held.files().isEmpty()) {
        committer.append(held.id(), held.files(), replacingJobs(held.id()));
      }
    } else if (job != null && report instanceof Report.Planned planned) {
      account =
          account.with(
              new Job(Job.Phase.READING, planned.append(), planned.maxRejects(), job.failure()));
    } else if (job != null && report instanceof Report.Failed failed) {
      account = account.with(job.failed(failed.reason()));
    }
    return account;
  }

  private void save(Account changed, boolean published) {
    Account account =
        jobs.advance(changed, () -> replacingJobs(changed.id()))
            .timed(System.currentTimeMillis(), published);
    long lost = Ledger.of(List.of(account)).lost();
    if (lost != 0) {
      problems.report(
          "ledger of " + account.id().key(), "%,d events are not accounted for".formatted(lost));
    }
    shelf.put(account.id().key(), account);
    task.put(Topic.LEDGER, account.id().key(), account);
    track(account);
  }

  private void track(Account account) {
    boolean underWay =
        account.job() == null
            ? account.pending(Hop.PARSED) != 0 || account.pending(Hop.ROLLED_UP) != 0
            : account.job().phase() != Job.Phase.ENDED;
    if (underWay) {
      open.put(account.id().key(), account);
    } else {
      open.remove(account.id().key());
    }
  }

  /** The jobs that will replace data of this pipeline's datasource, and have not yet committed. */
  private List<PipelineId> replacingJobs(PipelineId appender) {
    return open.values().stream()
        .filter(account -> account.id().datasource().equals(appender.datasource()))
        .filter(account -> account.job() != null && !account.job().append())
        .filter(account -> Jobs.UNCOMMITTED.contains(requireNonNull(account.job()).phase()))
        .map(Account::id)
        .toList();
  }
}
