package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads every stage's reports, in order. */
public final class Coordinator implements Stage {
  private final StageContext context;
  private final Specs specs;
  private final Problems problems;
  private final Duration usualPeriod;
  private final PrefixedStore<PipelineState> shelf;
  private final Committer committer;
  private final Jobs jobs;
  private final Epochs epochs;
  private final Auditor auditor;

  /** The accounts that still have something under way, by pipeline key. */
  private final Map<String, PipelineState> open = new HashMap<>();

  public Coordinator(
      StageContext context,
      CatalogLoader loader,
      Specs specs,
      Problems problems,
      Duration usualPeriod) {
    this.usualPeriod = usualPeriod;
    this.specs = specs;
    this.context = context;
    this.problems = problems;
    shelf = context.store("account", PipelineState.class);
    shelf.forEach("", this::track);
    committer = new Committer(context, loader);
    jobs = new Jobs(context, committer, open.values());
    epochs = new Epochs(context);
    auditor = new Auditor(context, epochs);
    context.tickWhen(
        Topic.REPORTS,
        () ->
            committer.canResume()
                || (auditor.isDue() && !(open.isEmpty() && epochs.streams().isEmpty())));
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Report.Retired retired) {
      retire(retired.id());
    } else if (frame.message() instanceof Report report && !isAboutForgottenJob(report)) {
      PipelineState account = apply(account(report.id()), report);
      if (report instanceof Report.Proposed) {
        account = propose(account, Compressed.read(frame.payloadBytes(), CatalogUpdate.class));
      }
      save(account, report.counts().get(Counter.STORED) > 0);
      if (report instanceof Report.Planned) {
        stopOvertakenReplays(report.id().datasource());
      }
    } else if (frame.message() instanceof Message.Tick) {
      committer.resume();
      epochs.streams().forEach(stream -> commitEpochs(account(stream)));
      if (auditor.isDue()) {
        epochs.streams().forEach(this::hurry);
      }
      auditor.start(open.values());
    } else if (frame.message() instanceof Message.Audited answer) {
      for (PipelineState account : auditor.apply(answer, open.values())) {
        save(account, false);
      }
    }
  }

  @Override
  public void close() {
    committer.close();
  }

  /** The ledger is left with an account that has no counts, which the sender then deletes. */
  private void retire(PipelineId id) {
    PipelineState account = shelf.get(id.key());
    if (account == null || open.containsKey(id.key())) {
      return;
    }
    shelf.delete(id.key());
    context.put(
        Topic.LEDGER, id.key(), PipelineState.empty(id).with(requireNonNull(account.job())));
    PipelineState empty =
        id.isPull()
            ? PipelineState.empty(PipelineId.stream(id.datasource()))
            : PipelineState.ofForgotten(id.datasource());
    PipelineState heir = requireNonNullElse(shelf.get(empty.id().key()), empty);
    // No ledger counts a chore or a failed job. Their commits pass on all the same, since writers
    // tell by the sum of those whether a catalog has changed.
    store(
        !account.hasFailed() && specs.has(id)
            ? heir.plus(account.counts(), account.findings())
            : heir.plus(
                Counts.of(Counter.COMMITS_ENDED, account.counts().get(Counter.COMMITS_ENDED)),
                Findings.NONE));
  }

  /** Deep storage can be older than the topics. */
  private boolean isAboutForgottenJob(Report report) {
    return (report.counts().get(Counter.SEGMENTS_SUPERSEDED) != 0
            || report.counts().get(Counter.COMMITS_UNDONE) != 0)
        && shelf.get(report.id().key()) == null;
  }

  private PipelineState account(PipelineId id) {
    return requireNonNullElse(
        open.containsKey(id.key()) ? open.get(id.key()) : shelf.get(id.key()),
        PipelineState.empty(id));
  }

  private PipelineState apply(PipelineState before, Report report) {
    // Loading starts long before there is anything to commit.
    var unused = committer.catalog(report.id().datasource());
    PipelineState account =
        before.plus(
            report.counts(),
            report instanceof Report.Counted counted ? counted.findings() : Findings.NONE);
    if (report instanceof Report.Held held) {
      account = account.holding(held.hop(), held.partition(), held.held());
    }
    if (account.job() != null) {
      return account.with(jobs.apply(account.job(), report));
    }
    auditor.reported(report);
    if (report instanceof Report.Held held) {
      epochs.written(held);
    } else if (report instanceof Report.Counted counted && counted.consumed() != null) {
      epochs.read(report.id(), counted.consumed(), report.counts());
    }
    return account;
  }

  /** A task's edit counts only the first time, and not if the task was shut down. */
  private PipelineState propose(PipelineState account, CatalogUpdate edit) {
    PipelineId id = account.id();
    Job job = account.job();
    if (job != null && (job.phase() != Job.Phase.PLANNING || job.failure() != null)) {
      committer.abandon(job.phase() == Job.Phase.PLANNING ? edit.uploads() : List.of());
      return account;
    }
    if (edit instanceof CatalogUpdate.Rewrite && !jobs.replacing(id.datasource()).isEmpty()) {
      // That job must be able to tell the files that it hides from those appended while it ran.
      committer.refuse(id, edit, overtaken(id.datasource()));
    } else if ((edit instanceof CatalogUpdate.Rollback || edit instanceof CatalogUpdate.Restore)
        && !replays(id.datasource()).isEmpty()) {
      // It has gone by which rejects stood when it began.
      committer.refuse(
          id, edit, "wait for the replay of the rejects of " + id.datasource() + " to end");
    } else if (edit instanceof CatalogUpdate.Sweep sweep) {
      Set<String> held = epochs.heldPaths(id.datasource());
      boolean jobsUnderWay =
          open.values().stream()
              .anyMatch(
                  each -> each.id().isJob() && each.id().datasource().equals(id.datasource()));
      committer.submit(
          id,
          new CatalogUpdate.Sweep(
              sweep.paths().stream()
                  .filter(path -> !jobsUnderWay && !held.contains(path))
                  .toList()));
    } else if (edit instanceof CatalogUpdate.NoteStart start) {
      committer.submit(
          id, new CatalogUpdate.NoteStart(epochs.progress(id).before(start.positions())));
    } else {
      committer.submit(id, edit);
    }
    return job == null ? account : Jobs.committing(account, job);
  }

  private List<PipelineState> replays(String datasource) {
    return open.values().stream()
        .filter(each -> each.id().isReplay() && each.id().datasource().equals(datasource))
        .toList();
  }

  /** A replacing job may store the events of a replay too, and would keep the replay's rows. */
  private void stopOvertakenReplays(String datasource) {
    if (!jobs.replacing(datasource).isEmpty()) {
      for (PipelineState replay : replays(datasource)) {
        Job failed = requireNonNull(replay.job()).failed(overtaken(datasource));
        save(replay.with(failed), false);
      }
    }
  }

  private static String overtaken(String datasource) {
    return "a job that replaces data of " + datasource + " has started meanwhile";
  }

  /** Rows that were read under a longer publish period than the stream has now wait no longer. */
  private void hurry(PipelineId stream) {
    StoredSpec spec = specs.known(stream);
    if (spec == null || !specs.compiles(spec)) {
      return;
    }
    Duration period =
        requireNonNullElse(specs.pipeline(spec).tuning().publishPeriod(), usualPeriod);
    if (epochs.progress(stream).waitsPast(System.currentTimeMillis() + period.toMillis())) {
      context.broadcast(Topic.PARSED, new Message.Flush(stream, false));
      context.broadcast(Topic.ROLLED_UP, new Message.Flush(stream, false));
    }
  }

  private void commitEpochs(PipelineState stream) {
    for (CatalogUpdate.Append append : epochs.take(stream)) {
      jobs.appended(stream.id(), append.files());
      committer.submit(stream.id(), append);
    }
  }

  private void save(PipelineState changed, boolean published) {
    if (changed.job() == null) {
      commitEpochs(changed);
    }
    PipelineState account = jobs.advance(changed).timed(System.currentTimeMillis(), published);
    long lost = Ledger.of(List.of(account)).lost();
    if (lost != 0) {
      problems.report(
          "ledger of " + account.id().key(), "%,d events are not accounted for".formatted(lost));
    }
    store(account);
  }

  private void store(PipelineState account) {
    shelf.put(account.id().key(), account);
    context.put(Topic.LEDGER, account.id().key(), account);
    track(account);
  }

  private void track(PipelineState account) {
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
}
