package io.millrace.writer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.LagWatch;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.window.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Lists the blocks of one partition by interval, and has them built when there are enough or their
 * time has come. Each pipeline has attempts of its own, and one whose attempt fails is parked for a
 * while.
 *
 * <p>Only offsets are staged. The blocks stay in the topic until their segment commits, so they
 * need no changelog, and a task moves to another replica without copying them.
 */
final class WriterStage implements Stage {
  /** Keeps a tick short, however many windows a pipeline has. */
  private static final int MAX_WINDOWS_PER_ATTEMPT = 500;

  private final StageContext context;
  private final BuildThreads threads;
  private final Problems problems;
  private final Windows windows;
  private final LagWatch lagWatch;
  private final Map<PipelineId, BuildAttempt> attempts = new HashMap<>();
  private final Map<PipelineId, Parked> parked = new HashMap<>();

  private record Parked(int failures, Instant until) {}

  WriterStage(
      StageContext context, BuildThreads threads, Duration commitInterval, Problems problems) {
    this.context = context;
    this.threads = threads;
    this.problems = problems;
    windows = new Windows(context, Hop.ROLLED_UP, commitInterval, Batch::isFull);
    lagWatch = new LagWatch("segments", windows, problems, context.clock());
    context.tickWhen(Topic.ROLLED_UP, this::hasWork);
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Run run) {
      windows.add(run, offset, frame.payload().remaining());
      Staged block = windows.block(offset);
      if (Batch.isFilledBy(block, requireNonNull(windows.get(block.key())))) {
        context.report(new Report.Publish(run.flow().id(), Counts.NONE, run.flow().epoch()));
        context.commitSoon();
      } else if (run.deadline().firm()) {
        context.commitLater();
      }
    } else if (frame.message() instanceof Message.Flush flush) {
      windows.flush(flush);
      if (flush.discard() && attempts.containsKey(flush.id())) {
        // What it has built so far is still taken, and the rest is not worth building.
        attempts.get(flush.id()).cancel();
      }
      work();
    } else if (frame.message() instanceof Message.Tick) {
      work();
    } else if (frame.message() instanceof Message.Audit audit) {
      windows.answer(audit);
    }
  }

  @Override
  public long oldestNeeded() {
    return windows.oldestOffset();
  }

  @Override
  public void close() {
    attempts.values().forEach(threads::cancel);
    Sets.union(attempts.keySet(), parked.keySet()).forEach(id -> problems.clear(subject(id)));
    lagWatch.clear();
  }

  private boolean hasWork() {
    return attempts.values().stream().anyMatch(BuildAttempt::hasNews)
        || windows.waiting().stream().anyMatch(this::mayStart);
  }

  private boolean mayStart(PipelineId id) {
    Parked rest = parked.get(id);
    return !attempts.containsKey(id)
        && (rest == null || !context.clock().instant().isBefore(rest.until));
  }

  private void work() {
    context.commitSoon();
    List.copyOf(attempts.values()).forEach(this::follow);
    threads.start(
        windows.waiting().stream()
            .filter(this::mayStart)
            .flatMap(id -> plan(id).stream())
            .toList());
    lagWatch.check(parked.keySet());
  }

  private Optional<BuildAttempt> plan(PipelineId id) {
    List<Window> ready = new ArrayList<>(windows.ready(id, MAX_WINDOWS_PER_ATTEMPT));
    ready.removeIf(windows::discardIfFailed);
    List<Batch> batches = Batch.plan(ready, windows::isDue);
    if (batches.isEmpty()) {
      unpark(id);
      return Optional.empty();
    }
    BuildAttempt attempt =
        new BuildAttempt(id, context.partition(), batches, failures(id), context.clock());
    attempts.put(id, attempt);
    return Optional.of(attempt);
  }

  private void follow(BuildAttempt attempt) {
    PipelineId id = attempt.id();
    attempt.interruptIfStalled();
    boolean ended = attempt.hasEnded();
    attempt.takeResults().forEach(result -> commit(id, result));
    Throwable failure = attempt.failure();
    if (failure != null) {
      problems.retrying(subject(id), failure);
    }
    if (!ended) {
      return;
    }
    attempts.remove(id);
    if (failure == null) {
      unpark(id);
    } else {
      int failures = failures(id) + 1;
      parked.put(id, new Parked(failures, context.clock().instant().plus(Backoff.after(failures))));
    }
  }

  /** One transaction lets go of the blocks and announces the segments that were made of them. */
  private void commit(PipelineId id, BuildAttempt.Result result) {
    if (result instanceof BuildAttempt.Built built) {
      long events =
          built.files().stream().mapToLong(SegmentFile::events).sum()
              + built.rejects().stream().mapToLong(RejectFile::count).sum();
      windows.release(
          built.portions(), Counts.of(Counter.UPLOADED, events), built.files(), built.rejects());
    } else if (result instanceof BuildAttempt.SetAside bad) {
      Staged block = windows.block(bad.offset());
      // A replay goes on with its other rejects.
      complain(id, bad.reject().origin(), bad.reject().reason(), !id.isReplay());
      context.reject(bad.reject());
      long rejected = block.run().flow().rejects() == null ? block.events() : 0;
      Counts counts =
          Counts.of(Counter.UPLOADED, block.events())
              .plus(Counter.REJECTED, rejected)
              .plus(Counter.REJECTS_SENT, rejected);
      windows.release(List.of(block.whole()), counts, List.of(), List.of(bad.file()));
    } else if (result instanceof BuildAttempt.Vanished gone) {
      Staged block = windows.block(gone.offset());
      complain(
          id,
          gone.origin(),
          "a block of %d events was deleted from its topic".formatted(block.events()),
          true);
      // It is counted nowhere, so the ledger shows it as lost.
      windows.release(List.of(block.whole()), Counts.NONE, List.of());
    }
  }

  private void complain(PipelineId id, String origin, String reason, boolean failsJob) {
    problems.report("block of " + id.datasource(), origin + ": " + reason);
    if (failsJob && id.isJob()) {
      context.report(new Report.Failed(id, Counts.NONE, reason));
    }
  }

  private int failures(PipelineId id) {
    Parked rest = parked.get(id);
    return rest == null ? 0 : rest.failures;
  }

  private void unpark(PipelineId id) {
    if (parked.remove(id) != null) {
      problems.clear(subject(id));
    }
  }

  private static String subject(PipelineId id) {
    return "segment building of " + id.datasource();
  }
}
