package io.millrace.writer;

import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Problems;
import io.millrace.fleet.ledger.Counter;
import io.millrace.fleet.ledger.Counts;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.streams.Stage;
import io.millrace.fleet.streams.Task;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.window.Windows;
import io.millrace.fleet.wire.Frame;
import io.millrace.fleet.wire.Hop;
import io.millrace.fleet.wire.Message;
import io.millrace.fleet.wire.PipelineId;
import io.millrace.fleet.wire.Report;
import io.millrace.fleet.wire.Topic;
import io.millrace.ingest.Findings;
import io.millrace.writer.upkeep.Ownership;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lists the blocks of one partition by interval, and has them built when there are enough or their
 * time has come.
 *
 * <p>Only offsets are staged. The blocks stay in the topic until their segment commits, so they
 * need no changelog, and a task moves to another replica without copying them.
 */
final class WriterStage implements Stage {
  private static final long RETRY_MILLIS = 2_000;

  private final Task task;
  private final Ownership ownership;
  private final Problems problems;
  private final Windows windows;

  /**
   * A job's large segments are built beside a stream's small ones, so that they do not hold those
   * up.
   */
  private final List<Track> tracks;

  WriterStage(Fleet fleet, Task task, Builder ofJobs, Builder ofStreams, Ownership ownership) {
    this.ownership = ownership;
    ownership.gain(task.partition());
    this.task = task;
    tracks = List.of(new Track(ofJobs, true), new Track(ofStreams, false));
    problems = fleet.problems();
    windows = new Windows(task, Hop.ROLLED_UP, fleet.settings().commitInterval());
    task.tickWhen(Topic.ROLLED_UP, () -> tracks.stream().anyMatch(Track::hasWork));
  }

  @Override
  public void handle(Frame frame, long offset) {
    if (frame.message() instanceof Message.Run run) {
      windows.add(run, offset, frame.payload().remaining());
    } else if (frame.message() instanceof Message.Flush flush) {
      windows.flush(flush);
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
    ownership.lose(task.partition());
    tracks.forEach(Track::cancel);
  }

  private void work() {
    task.commitSoon();
    tracks.forEach(Track::work);
  }

  /** One transaction lets go of the blocks and announces the segments that were made of them. */
  private void commit(Round.Result result) {
    PipelineId id = result.id();
    if (result instanceof Round.Built built) {
      long events = built.files().stream().mapToLong(SegmentFile::events).sum();
      windows.release(built.portions(), Counts.of(Counter.UPLOADED, events), built.files());
    } else if (result instanceof Round.SetAside bad) {
      Findings.Reject reject = bad.reject();
      problems.report("block of " + id.datasource(), reject.origin() + ": " + reject.reason());
      if (id.isJob()) {
        task.report(new Report.Failed(id, Counts.NONE, reject.reason()));
      }
      // A block that has vanished is counted nowhere, so the ledger shows it as lost.
      Staged.Portion rest = windows.block(bad.offset()).whole();
      Counts counts = Counts.NONE;
      if (bad.bytes() != null) {
        task.reject(Reject.internal(id, reject, bad.bytes()));
        counts = Counts.of(Counter.REJECTED, rest.events());
      }
      windows.release(List.of(rest), counts, List.of());
    }
  }

  /** The rounds of jobs or of streams, one after another. */
  private final class Track {
    private final Builder builder;
    private final boolean ofJobs;
    private @Nullable Round round;
    private long notBefore;

    Track(Builder builder, boolean ofJobs) {
      this.builder = builder;
      this.ofJobs = ofJobs;
    }

    boolean hasWork() {
      return round != null
          ? round.hasNews()
          : System.currentTimeMillis() >= notBefore && windows.any(this::isReady);
    }

    void work() {
      if (round != null) {
        Round.State state = round.state();
        round.takeResults().forEach(WriterStage.this::commit);
        if (state == Round.State.BUILDING) {
          return;
        }
        round = null;
        notBefore = state == Round.State.FAILED ? System.currentTimeMillis() + RETRY_MILLIS : 0;
      }
      if (ofJobs) {
        windows.discardFailed();
      }
      List<Batch> batches = Batch.plan(windows.matching(this::isReady), windows::isDue);
      if (!batches.isEmpty() && System.currentTimeMillis() >= notBefore) {
        round = builder.start(task.partition(), batches);
      }
    }

    void cancel() {
      if (round != null) {
        builder.cancel(round);
      }
    }

    private boolean isReady(Window window) {
      return window.key().flow().id().isJob() == ofJobs
          && (windows.isDue(window) || Batch.isFull(window));
    }
  }
}
