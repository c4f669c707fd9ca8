package io.millrace.writer;

import io.millrace.catalog.RejectFile;
import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.rejects.Reject;
import io.millrace.fleet.window.Staged;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Batches of one pipeline and partition that are being built. Its datasource's thread adds results,
 * and the stage takes them.
 */
final class BuildAttempt {
  /** What became of some staged rows. */
  sealed interface Result {}

  /** The rows are in uploaded segments, or the rejects in a file of theirs. */
  record Built(List<Staged.Portion> portions, List<SegmentFile> files, List<RejectFile> rejects)
      implements Result {}

  /** The block cannot be merged, and is now a reject in an uploaded file. */
  record SetAside(long offset, Reject reject, RejectFile file) implements Result {}

  /** The block is no longer in its topic. */
  record Vanished(long offset, String origin) implements Result {}

  private record StorageCall(Thread thread, Instant giveUpAt) {}

  private static final long GATHER_MILLIS = 1_000;

  /** Building is part of an upload, so storage has this long, and more for each byte. */
  private static final Duration STORAGE_PATIENCE = Duration.ofSeconds(30);

  private static final long SLOWEST_BYTES_PER_SECOND = 100_000;
  private static final int MAX_PATIENCE_FACTOR = 10;

  private final PipelineId id;
  private final int partition;
  private final List<Batch> batches;
  private final int earlierFailures;
  private final Clock clock;
  private final Queue<Result> results = new ConcurrentLinkedQueue<>();
  private volatile boolean ended;
  private volatile boolean cancelled;
  private volatile @Nullable Throwable failure;
  private volatile long takenAt;
  private @Nullable StorageCall call;

  BuildAttempt(
      PipelineId id, int partition, List<Batch> batches, int earlierFailures, Clock clock) {
    this.id = id;
    this.partition = partition;
    this.batches = batches;
    this.earlierFailures = earlierFailures;
    this.clock = clock;
    takenAt = clock.millis();
  }

  PipelineId id() {
    return id;
  }

  int partition() {
    return partition;
  }

  List<Batch> batches() {
    return batches;
  }

  long bytes() {
    return batches.stream().mapToLong(Batch::bytes).sum();
  }

  /** Once this is true, no more results come. */
  boolean hasEnded() {
    return ended;
  }

  @Nullable Throwable failure() {
    return failure;
  }

  /** Taking results costs a transaction, so those of small segments are left to gather. */
  boolean hasNews() {
    return ended || isStalled() || (!results.isEmpty() && clock.millis() - takenAt > GATHER_MILLIS);
  }

  List<Result> takeResults() {
    takenAt = clock.millis();
    return Stream.generate(results::poll).takeWhile(Objects::nonNull).toList();
  }

  void add(Result result) {
    results.add(result);
  }

  /** The first cause is the one that is told. */
  synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  void end() {
    ended = true;
  }

  void cancel() {
    cancelled = true;
  }

  /** Stops the building if the partition has moved, or storage has been given up on. */
  void checkCancelled() {
    if (cancelled) {
      throw new CancellationException();
    }
  }

  /** Makes a call that {@link #interruptIfStalled} may end. Each retry is given longer. */
  void callStorage(long bytes, IORunnable work) throws IOException {
    Duration patience =
        STORAGE_PATIENCE
            .plusSeconds(bytes / SLOWEST_BYTES_PER_SECOND)
            .multipliedBy(Math.min(earlierFailures + 1, MAX_PATIENCE_FACTOR));
    synchronized (this) {
      call = new StorageCall(Thread.currentThread(), clock.instant().plus(patience));
    }
    try {
      work.run();
    } finally {
      synchronized (this) {
        call = null;
        // An interrupt would close the spool, which other attempts read too.
        var unused = Thread.interrupted();
      }
    }
  }

  synchronized void interruptIfStalled() {
    if (call != null && isStalled()) {
      fail(new IOException("deep storage does not answer"));
      cancel();
      call.thread.interrupt();
    }
  }

  private synchronized boolean isStalled() {
    return !cancelled && call != null && clock.instant().isAfter(call.giveUpAt);
  }
}
