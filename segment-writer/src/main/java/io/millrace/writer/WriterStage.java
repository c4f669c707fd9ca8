package io.millrace.writer;

import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.stage.Stage;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.fleet.window.Windows;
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

  private final StageContext context;
  private final Ownership ownership;
  private final Problems problems;
  private final Windows windows;

  /**
   * A job's large segments are built beside a stream's small ones, so that they do not hold those
   * up.
   */
  private final List<Track> tracks;

  WriterStage(
      Fleet fleet,
      StageContext context,
      SegmentBuilder ofJobs,
      SegmentBuilder ofStreams,
      Ownership ownership) {
    this.ownership = ownership;
    ownership.gain(context.partition());
    this.context = context;
    tracks = List.of(new Track(ofJobs, true), new Track(ofStreams, false));
    problems = fleet.problems();
    windows = new Windows(context, Hop.ROLLED_UP, fleet.settings().commitInterval());
    context.tickWhen(Topic.ROLLED_UP, () -> tracks.stream().anyMatch(Track::hasWork));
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
    ownership.lose(context.partition());
    tracks.forEach(Track::cancel);
  }

  private void work() {
    context.commitSoon();
    tracks.forEach(Track::work);
  }

  /** One transaction lets go of the blocks and announces the segments that were made of them. */
  private void commit(BuildAttempt.Result result) {
    PipelineId id = result.id();
    if (result instanceof BuildAttempt.Built built) {
      long events = built.files().stream().mapToLong(SegmentFile::events).sum();
      windows.release(built.portions(), Counts.of(Counter.UPLOADED, events), built.files());
    } else if (result instanceof BuildAttempt.SetAside bad) {
      Findings.Reject reject = bad.reject();
      problems.report("block of " + id.datasource(), reject.origin() + ": " + reject.reason());
      if (id.isJob()) {
        context.report(new Report.Failed(id, Counts.NONE, reject.reason()));
      }
      // A block that has vanished is counted nowhere, so the ledger shows it as lost.
      Staged.Portion rest = windows.block(bad.offset()).whole();
      Counts counts = Counts.NONE;
      if (bad.bytes() != null) {
        context.reject(Reject.internal(id, reject, bad.bytes()));
        counts = Counts.of(Counter.REJECTED, rest.events());
      }
      windows.release(List.of(rest), counts, List.of());
    }
  }

  /** The rounds of jobs or of streams, one after another. */
  private final class Track {
    private final SegmentBuilder builder;
    private final boolean ofJobs;
    private @Nullable BuildAttempt round;
    private long notBefore;

    Track(SegmentBuilder builder, boolean ofJobs) {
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
        BuildAttempt.State state = round.state();
        round.takeResults().forEach(WriterStage.this::commit);
        if (state == BuildAttempt.State.BUILDING) {
          return;
        }
        round = null;
        notBefore =
            state == BuildAttempt.State.FAILED ? System.currentTimeMillis() + RETRY_MILLIS : 0;
      }
      if (ofJobs) {
        windows.discardFailed();
      }
      List<Batch> batches = Batch.plan(windows.matching(this::isReady), windows::isDue);
      if (!batches.isEmpty() && System.currentTimeMillis() >= notBefore) {
        round = builder.start(context.partition(), batches);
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
