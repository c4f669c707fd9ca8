package io.millrace.cli;

import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.event.BadEventException;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.stage.Problems;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Outcome;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Reads a job's splits in this process, on any number of threads, and counts their events. */
final class LocalRead {
  private final String verb;
  private final Queue<Split> splits = new ConcurrentLinkedQueue<>();
  private final ProgressLine progress = new ProgressLine();
  private PipelineState state;
  private long bytesRead;
  private long storedBytes;
  private long storedBytesRead;
  private volatile boolean stopped;

  /** What is done with each chunk. */
  interface Step {
    Outcome take(Split split, Chunk chunk) throws IOException;
  }

  /** {@code verb} says what could not be done to a split. */
  LocalRead(String datasource, String verb) {
    this.verb = verb;
    state = PipelineState.empty(PipelineId.stream(datasource));
  }

  synchronized void add(List<Split> listed) {
    splits.addAll(listed);
    // A split of unknown size counts as one byte.
    storedBytes += listed.stream().mapToLong(split -> Math.max(1, split.bytes())).sum();
  }

  /**
   * Reads splits until none is left, or there is enough. Throws {@link CommandException} if one
   * fails, and then the other threads stop too.
   */
  void drain(Splits input, BooleanSupplier hasEnough, Step step) {
    for (Split split = splits.poll(); split != null && !stopped; split = splits.poll()) {
      try {
        read(input, split, hasEnough, step);
      } catch (IOException | UncheckedIOException | BadInputException | BadEventException e) {
        stopped = true;
        throw new CommandException(
            "cannot %s %s: %s".formatted(verb, split.name(), Problems.describe(e)));
      }
    }
  }

  void stop() {
    stopped = true;
  }

  /** Whether some input was left unread. */
  boolean hasStopped() {
    return stopped;
  }

  synchronized long bytesRead() {
    return bytesRead;
  }

  synchronized PipelineState state() {
    return state;
  }

  synchronized void count(Counts counts, Findings findings) {
    state = state.plus(counts, findings);
  }

  private void read(Splits input, Split split, BooleanSupplier hasEnough, Step step)
      throws IOException {
    AtomicLong shown = new AtomicLong();
    input.read(
        split,
        Chunk.Place.START,
        (chunk, reader) -> {
          if (stopped || hasEnough.getAsBoolean()) {
            stop();
            return false;
          }
          Outcome outcome = step.take(split, chunk);
          count(Counts.of(outcome), outcome.findings());
          long stored = Math.min(split.bytes(), reader.storedBytesRead());
          advance(chunk.bytes().length, stored - shown.getAndSet(stored));
          return true;
        });
    advance(0, Math.max(1, split.bytes()) - shown.get());
  }

  private synchronized void advance(long bytes, long stored) {
    bytesRead += bytes;
    storedBytesRead += stored;
    progress.update(
        "events", state.counts().get(Counter.READ), (double) storedBytesRead / storedBytes);
  }
}
