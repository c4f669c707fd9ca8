package io.millrace.fleet.coordination;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.stage.StreamPolicies;
import io.millrace.ingest.Findings;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Reads what every stage reports of one partition's datasources. It keeps their ledgers, moves
 * their jobs on, and commits their files.
 */
public final class Coordinator implements Stage {
  private final StageContext context;
  private final CatalogStorage storage;

  private final Problems problems;
  private final PipelineStates states;
  private final Outbox outbox;
  private final Committer committer;
  private final Jobs jobs;
  private final Epochs epochs;
  private final StreamCommits streams;
  private final Auditor auditor;

  public Coordinator(
      StageContext context, CatalogStorage storage, StreamPolicies policies, Problems problems) {
    this.context = context;
    this.storage = storage;

    this.problems = problems;
    states = new PipelineStates(context);
    outbox = new Outbox(context, storage);
    committer = new Committer(context, storage, problems);
    epochs = new Epochs(context);
    jobs = new Jobs(context, committer, states, epochs);
    streams = new StreamCommits(context, policies, committer, jobs, epochs, states);
    auditor = new Auditor(context, states, epochs, streams::isOpen);
    context.tickWhen(
        Topic.REPORTS, () -> committer.canResume() || streams.hasWork() || auditor.isDue());
  }

  @Override
  public void handle(Frame frame, long offset) {
    Message message = frame.message();
    if (message instanceof Report report && !context.coordinates(report.id().datasource())) {
      // Two coordinators must never share a catalog, whatever partition a sender chose.
      context.send(Topic.REPORTS, Topic.slotOf(report.id().key()), report, frame.payloadBytes());
    } else if (message instanceof Report.Retired retired) {
      states.retire(retired);
    } else if (message instanceof Report.Proposed proposed) {
      propose(proposed, Compressed.read(frame.payloadBytes(), CatalogUpdate.class));
    } else if (message instanceof Report report) {
      count(report);
    } else if (message instanceof Message.StorageWork work) {
      outbox.begin(work, frame.payloadBytes(), offset);
    } else if (message instanceof Message.Written written) {
      outbox
          .finish(written)
          .ifPresent(
              commit -> {
                streams.written(written.datasource(), written.offset());
                count(commit);
              });
    } else if (message instanceof Message.Audited answer) {
      auditor.answered(answer).forEach(state -> save(state, false));
    } else if (message instanceof Message.Tick) {
      tick(offset);
    }
  }

  @Override
  public void close() {
    committer.close();
    storage.close();
  }

  private void count(Report report) {
    if (isAboutForgottenJob(report)) {
      return;
    }
    committer.prepare(report.id().datasource());
    PipelineState before = states.get(report.id());
    PipelineState state =
        before.plus(
            report.counts(),
            report instanceof Report.Counted counted ? counted.findings() : Findings.NONE);
    if (report instanceof Report.Held held) {
      state = state.holding(held.hop(), held.partition(), held.held());
    }
    if (state.job() != null) {
      state = state.with(jobs.apply(state.job(), report));
    } else {
      Optional<EpochId> epoch = streams.apply(report);
      epoch.ifPresent(auditor::saw);
      if (epoch.isPresent() && before.hasBlocks() && state.hasBlocks()) {
        // The ledger shows events in flight either way.
        context.commitLater();
      }
    }
    save(state, isProgress(report, state));
  }

  /** An open epoch's rejects are listed even while an earlier epoch is stuck. */
  private static boolean isProgress(Report report, PipelineState state) {
    return report.counts().get(Counter.STORED) > 0
        || (report.counts().get(Counter.REJECTS_ENDED) > 0 && state.open() == null);
  }

  /** Deep storage can be older than the topics. */
  private boolean isAboutForgottenJob(Report report) {
    return report instanceof Report.Counted
        && report.id().isJob()
        && report.counts().values().keySet().stream().allMatch(Counter.COMMITS_UNDONE::equals)
        && !states.has(report.id());
  }

  /** A task's update counts only the first time, and not if the task was shut down. */
  private void propose(Report.Proposed report, CatalogUpdate update) {
    PipelineId id = report.id();
    PipelineState state = states.get(id).plus(report.counts(), Findings.NONE);
    Job job = state.job();
    if (job == null || (job.phase() == Job.Phase.PLANNING && job.failure() == null)) {
      submit(id, update);
      save(job == null ? state : Jobs.committing(state, job), false);
    } else if (job.phase() == Job.Phase.PLANNING) {
      committer.abandon(id, update.uploadedPaths());
      save(state.with(job.ended(context.clock().millis())), false);
    }
  }

  /** Checks an update against what is under way, of which the catalog knows nothing. */
  private void submit(PipelineId id, CatalogUpdate update) {
    String datasource = id.datasource();
    if (update instanceof CatalogUpdate.Rewrite && !jobs.replacing(datasource).isEmpty()) {
      // That job must be able to tell the files that it hides from those appended while it ran.
      committer.refuse(id, update, Jobs.overtaken(datasource));
    } else if (update instanceof CatalogUpdate.Sweep sweep) {
      Set<String> held = epochs.heldPaths(datasource);
      boolean idle = states.runningJobs(datasource).isEmpty();
      committer.submit(
          id,
          new CatalogUpdate.Sweep(
              sweep.paths().stream().filter(path -> idle && !held.contains(path)).toList()));
    } else if (update instanceof CatalogUpdate.NoteStart start) {
      committer.submit(
          id, new CatalogUpdate.NoteStart(epochs.uncommitted(id).before(start.positions())));
    } else {
      committer.submit(id, update);
    }
  }

  private void tick(long offset) {
    committer.resume();
    streams.work();
    // The rows of an epoch that has just ended begin to wait.
    epochs.streams().stream()
        .map(states::get)
        .filter(state -> !Objects.equals(state.open(), streams.openRows(state.id())))
        .forEach(state -> save(state, false));
    if (auditor.isDue()) {

      auditor.start(offset);
    }
  }

  private void save(PipelineState changed, boolean published) {
    if (changed.job() == null) {
      streams.commit(changed);
    }
    PipelineState state =
        jobs.advance(changed)
            .keeping(streams.openRows(changed.id()))
            .timed(context.clock().millis(), published);
    long lost = Ledger.of(List.of(state)).lost();
    if (lost != 0) {
      problems.report(
          "ledger of " + state.id().key(), "%,d events are not accounted for".formatted(lost));
    }
    states.put(state);
  }
}
