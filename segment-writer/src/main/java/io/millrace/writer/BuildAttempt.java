package io.millrace.writer;

import io.millrace.catalog.SegmentFile;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.window.Staged;
import io.millrace.ingest.Findings;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Batches of one partition that are being built. The builder adds results, and the stage takes
 * them.
 */
final class BuildAttempt {
  enum State {
    BUILDING,
    DONE,
    FAILED
  }

  /** What became of some staged rows. */
  sealed interface Result {
    PipelineId id();
  }

  /** The rows are in uploaded segments. */
  record Built(PipelineId id, List<Staged.Portion> portions, List<SegmentFile> files)
      implements Result {}

  /** The block cannot be merged, or with no bytes is no longer in its topic. */
  record SetAside(PipelineId id, long offset, Findings.Reject reject, byte @Nullable [] bytes)
      implements Result {}

  private static final long GATHER_MILLIS = 1_000;

  private final TopicPartition partition;
  private final List<Batch> batches;
  private final ConcurrentLinkedQueue<Result> results = new ConcurrentLinkedQueue<>();
  private volatile State state = State.BUILDING;
  private volatile boolean cancelled;
  private volatile long takenAt = System.currentTimeMillis();

  BuildAttempt(TopicPartition partition, List<Batch> batches) {
    this.partition = partition;
    this.batches = batches;
  }

  TopicPartition partition() {
    return partition;
  }

  List<Batch> batches() {
    return batches;
  }

  State state() {
    return state;
  }

  /** Taking results costs a transaction, so those of small segments are left to gather. */
  boolean hasNews() {
    return state != State.BUILDING
        || (!results.isEmpty() && System.currentTimeMillis() - takenAt > GATHER_MILLIS);
  }

  List<Result> takeResults() {
    takenAt = System.currentTimeMillis();
    return Stream.generate(results::poll).takeWhile(Objects::nonNull).toList();
  }

  void add(Result result) {
    results.add(result);
  }

  void end(State outcome) {
    state = outcome;
  }

  void cancel() {
    cancelled = true;
  }

  /** Stops the builder if the partition has moved. */
  void checkCancelled() {
    if (cancelled) {
      throw new CancellationException();
    }
  }
}
