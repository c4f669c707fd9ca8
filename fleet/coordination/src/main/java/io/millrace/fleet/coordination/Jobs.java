package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.CommitPrecondition;
import io.millrace.catalog.Load;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Interval;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Moves batch jobs through their phases. Each step is taken on counts alone, never on a timer. */
final class Jobs {
  private static final int MAX_ATTEMPTS = 5;

  private final StageContext context;
  private final Committer committer;
  private final PipelineStates states;
  private final Epochs epochs;
  private final PrefixedStore<SegmentFile> uploads;
  private final PrefixedStore<RejectFile> rejects;
  private final PrefixedStore<Load.Plan> plans;
  private final PrefixedStore<Interval[]> emptied;
  private final PrefixedStore<CommitPrecondition> preconditions;

  /** For each replacing job, the files that others appended while it ran. */
  private final PrefixedStore<SegmentFile> appendedSince;

  Jobs(StageContext context, Committer committer, PipelineStates states, Epochs epochs) {
    this.epochs = epochs;
    this.context = context;
    this.committer = committer;
    this.states = states;
    uploads = context.store("upload", SegmentFile.class);
    rejects = context.store("job-rejects", RejectFile.class);
    plans = context.store("plan", Load.Plan.class);
    emptied = context.store("emptied", Interval[].class);
    preconditions = context.store("basis", CommitPrecondition.class);
    appendedSince = context.store("appended", SegmentFile.class);
  }

  static PipelineState committing(PipelineState state, Job job) {
    return state
        .plus(Counts.of(Counter.COMMITS_BEGUN, 1), Findings.NONE)
        .with(job.in(Job.Phase.PUBLISHING));
  }

  /** The job as one of its reports leaves it. */
  Job apply(Job job, Report report) {
    String key = report.id().key();
    if (report instanceof Report.Held held) {
      held.files().forEach(file -> uploads.put(key + "/" + file.path(), file));
      held.rejects().forEach(file -> rejects.put(key + "/" + file.path(), file));
    } else if (report instanceof Report.Planned planned) {
      if (planned.plan() != null) {
        plans.put(key, planned.plan());
      }
      emptied.put(
          key, requireNonNullElse(planned.emptied(), List.<Interval>of()).toArray(Interval[]::new));
      if (planned.basis() != null) {
        preconditions.put(key, planned.basis());
      }
      return new Job(
          Job.Phase.READING,
          planned.append(),
          planned.maxRejects(),
          planned.maxRejectShare(),
          job.failure(),
          null,
          job.startedOver(),
          job.undoneAt());
    } else if (report instanceof Report.Failed failed) {
      return fail(job, failed);
    } else if (report instanceof Report.Refused refused) {
      // A second writer may give up on a task whose update the first has already sent.
      boolean byCatalog = refused.counts().get(Counter.COMMITS_ENDED) > 0;
      return byCatalog || job.phase() == Job.Phase.PLANNING
          ? job.refused(refused.reason(), context.clock().millis())
          : job;
    } else if (report.counts().get(Counter.COMMITS_UNDONE) > 0) {
      return job.undone(context.clock().millis());
    }
    return job;
  }

  private Job fail(Job job, Report.Failed report) {
    PipelineId id = report.id();
    Job failed = job.failed(report.reason());
    if (job.phase() == Job.Phase.WRITING && !failed.equals(job)) {
      // No later phase will tell the writers, who may be stuck on its blocks.
      context.broadcast(Topic.ROLLED_UP, new Message.Flush(id, true));
    }
    if (!report.startOver() || failed.equals(job) || id.attempt() == MAX_ATTEMPTS) {
      return failed;
    }
    context.send(
        Topic.SPLITS, id.key().hashCode(), new Message.Plan(id.atAttempt(id.attempt() + 1)));
    return failed.startingOver();
  }

  List<PipelineId> replacing(String datasource) {
    return states.runningJobs(datasource).stream()
        .filter(state -> state.isReplacing(datasource))
        .map(PipelineState::id)
        .toList();
  }

  void appended(PipelineId appender, List<SegmentFile> files) {
    for (PipelineId job : replacing(appender.datasource())) {
      files.forEach(file -> appendedSince.put(job.key() + "/" + file.path(), file));
    }
  }

  /** Takes every step that the pipeline's counts allow. A stream's account stays as it is. */
  PipelineState advance(PipelineState start) {
    PipelineState state = start;
    while (state.job() != null) {
      Job job = checked(state, state.job());
      state = state.with(job);
      if (!isPhaseComplete(state, job.phase())) {
        break;
      }
      context.commitSoon();
      Message.Flush flush = new Message.Flush(state.id(), job.failure() != null);
      state =
          switch (job.phase()) {
            case READING -> flush(Hop.PARSED, flush, state.with(job.in(Job.Phase.ROLLING_UP)));
            case ROLLING_UP -> flush(Hop.ROLLED_UP, flush, state.with(job.in(Job.Phase.WRITING)));
            case WRITING -> conclude(state, job);
            default -> state.with(job.ended(context.clock().millis()));
          };
    }
    return state;
  }

  private static boolean isPhaseComplete(PipelineState state, Job.Phase phase) {
    Counts counts = state.counts();
    return switch (phase) {
      case PLANNING, ENDED -> false;
      case READING ->
          counts.get(Counter.SPLITS_FINISHED) == counts.get(Counter.SPLITS_PLANNED)
              && state.pending(Hop.RAW) == 0;
      case ROLLING_UP -> state.pending(Hop.PARSED) == 0;
      case WRITING -> state.pending(Hop.ROLLED_UP) == 0;
      case PUBLISHING ->
          state.unpublished() == 0
              && counts.get(Counter.COMMITS_ENDED) >= counts.get(Counter.COMMITS_BEGUN);
    };
  }

  /** The job, failed if its counts say that it must. */
  private static Job checked(PipelineState state, Job job) {
    Ledger ledger = Ledger.of(List.of(state));
    if (ledger.lost() != 0 || state.counts().get(Counter.RAW_BYTES_MISSING) != 0) {
      return job.failed("some of its input was lost between two stages");
    }
    // Until all is read, it is too early to say that nothing parses. Of a replay, or of the few
    // rows of a later pull, it is no surprise.
    boolean mayAllFail =
        job.phase() == Job.Phase.READING
            || state.counts().get(Counter.READ_AGAIN) > 0
            || (state.id().isPull() && job.append());
    long read = mayAllFail ? Long.MAX_VALUE : ledger.read();
    return state
        .findings()
        .failure(read, ledger.rejected(), job.maxRejects(), job.maxRejectShare())
        .map(job::failed)
        .orElse(job);
  }

  /**
   * Every block of the job was committed before this, so each partition sees the flush after them.
   */
  private PipelineState flush(Hop hop, Message.Flush flush, PipelineState state) {
    if (state.pending(hop) != 0) {
      context.broadcast(hop.topic, flush);
    }
    return state;
  }

  private PipelineState conclude(PipelineState state, Job unchecked) {
    PipelineId id = state.id();
    List<SegmentFile> files = uploads.take(id.key() + "/", SegmentFile::path);
    files.sort(Comparator.comparingInt(file -> file.shard() == null ? 0 : file.shard().ordinal()));
    CatalogUpdate update = update(id, unchecked.append(), files);
    Job job = objection(id, files).map(unchecked::failed).orElse(unchecked);
    if (job.failure() == null) {
      appended(id, job.append() ? files : List.of());
      committer.submit(id, update);
      return committing(state, job);
    }
    List<RejectFile> rejected = update.uploadedRejects();
    Counts ofRejects = Committer.ended(rejected);
    PipelineState failed =
        state.plus(
            Counts.of(
                Counter.ABANDONED, state.unpublished() - ofRejects.get(Counter.REJECTS_ENDED)),
            Findings.NONE);
    // Those of a replay are still listed from the first time.
    if (rejected.isEmpty() || id.isReplay() || job.startedOver()) {
      committer.abandon(id, update.uploadedPaths());
      return failed.plus(ofRejects, Findings.NONE).with(job.ended(context.clock().millis()));
    }
    committer.abandon(id, Lists.transform(files, SegmentFile::path));
    committer.submit(id, new CatalogUpdate.Failed(rejected));
    return committing(failed, job);
  }

  /** Takes all else that is kept for a job. */
  private CatalogUpdate update(PipelineId id, boolean append, List<SegmentFile> files) {
    List<RejectFile> rejected = rejects.take(id.key() + "/", RejectFile::path);
    List<String> appended =
        Lists.transform(appendedSince.take(id.key() + "/", SegmentFile::path), SegmentFile::path);
    List<Interval> intervals =
        List.of(requireNonNullElse(emptied.remove(id.key()), new Interval[0]));
    CommitPrecondition precondition = preconditions.remove(id.key());
    Load.Plan plan = requireNonNullElse(plans.remove(id.key()), Load.Plan.UNKNOWN);
    if (precondition instanceof CommitPrecondition.Replayed replayed) {
      return new CatalogUpdate.Replay(files, rejected, replayed);
    }
    CatalogUpdate rows =
        append
            ? new CatalogUpdate.Append(files, List.of())
            : new CatalogUpdate.Replace(files, appended, intervals);
    return new CatalogUpdate.Loaded(
        precondition == null ? rows : new CatalogUpdate.Based(rows, precondition), rejected, plan);
  }

  /** Why a job may not commit, for reasons of which the catalog knows nothing. */
  private Optional<String> objection(PipelineId id, List<SegmentFile> files) {
    if (files.size() > Segment.MAX_PER_JOB) {
      return Optional.of(
          "it made over %,d segments; use a coarser segmentGranularity"
              .formatted(Segment.MAX_PER_JOB));
    }
    // Either may be about to store the same events.
    if (id.isReplay() && !replacing(id.datasource()).isEmpty()) {
      return Optional.of(overtaken(id.datasource()));
    }
    if (id.isReplay() && epochs.uncommitted(PipelineId.stream(id.datasource())).hasMove()) {
      return Optional.of("the stream was reset; replay again once it has published");
    }
    return Optional.empty();
  }

  static String overtaken(String datasource) {
    return "a job that replaces data of " + datasource + " has started meanwhile";
  }
}
