package io.millrace.connector;

import com.google.common.collect.Iterables;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.fleet.process.ReportingRetryPolicy;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.stage.Problems;
import io.millrace.ingest.Outcome;
import io.millrace.sink.Loader;
import io.millrace.sink.RetryPolicy;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the splits of a lane on a thread of its own, a little ahead of the stage that sends them
 * on. A job that has a sink loads them here, where waiting for that holds up no other.
 */
final class LaneReader {
  /**
   * Each counts for this much at least, so that a step takes no more than some hundred small files.
   */
  private static final long LEAST_BYTES = 16 << 10;

  private final Workers workers;
  private final Future<Void> thread;
  private List<Item> ready = new ArrayList<>();
  private long readyBytes;
  private boolean ended;

  /** What became of the split that is first in the lane. */
  sealed interface Item {}

  /**
   * It gave a chunk, and goes on at {@code next}.
   *
   * @param loaded set if the chunk's rows are in the job's sink already
   */
  record Read(Chunk chunk, Chunk.Place next, long storedBytes, @Nullable Outcome loaded)
      implements Item {}

  record Finished() implements Item {}

  record Failed(Throwable cause) implements Item {}

  LaneReader(Message.Lane lane, KnownJobs jobs, Workers workers, Problems problems) {
    this.workers = workers;
    workers.laneOpened();
    thread =
        workers.start(
            () -> {
              run(lane, jobs, problems);
              return null;
            });
  }

  /** All that has been read, after a short wait for a full step. */
  synchronized List<Item> take() {
    long left = TimeUnit.MILLISECONDS.toNanos(workers.patienceMillis());
    long giveUp = System.nanoTime() + left;
    try {
      for (; left > 0 && !ended && !isFull(); left = giveUp - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
    List<Item> taken = ready;
    ready = new ArrayList<>();
    readyBytes = 0;
    notifyAll();
    return taken;
  }

  void close() {
    thread.cancel(true);
    workers.laneClosed();
  }

  private void run(Message.Lane lane, KnownJobs jobs, Problems problems) throws IOException {
    RetryPolicy retries =
        new ReportingRetryPolicy(
            problems,
            "sink of " + lane.id().datasource(),
            () -> !Thread.currentThread().isInterrupted());
    try (Splits input = jobs.input(lane.id());
        Loaders loaders =
            new Loaders(
                lane.id(), jobs::pipeline, spec -> new Loader(spec, jobs.connectors(), retries))) {
      Chunk.Place start = lane.place();
      for (Split split : lane.splits()) {
        if (split.isClosing()) {
          loaders.endJob();
          put(new Finished(), 0);
          break;
        }
        input.read(
            split,
            start,
            (chunk, reader) -> {
              Outcome loaded = loaders.load(split, chunk);
              put(
                  new Read(chunk, reader.place(), reader.storedBytesRead(), loaded),
                  chunk.bytes().length);
              return true;
            });
        if (split.equals(Iterables.getLast(lane.splits()))) {
          loaders.finish();
        }
        put(new Finished(), 0);
        start = Chunk.Place.START;
      }
    } catch (IOException | RuntimeException | Error e) {
      put(new Failed(e), 0);
    } finally {
      retries.succeeded();
      end();
    }
  }

  private synchronized void put(Item item, long bytes) throws InterruptedIOException {
    try {
      while (isFull()) {
        notifyAll();
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
    ready.add(item);
    readyBytes += Math.max(bytes, LEAST_BYTES);
  }

  private synchronized void end() {
    ended = true;
    notifyAll();
  }

  private boolean isFull() {
    return readyBytes >= workers.readAheadPerLane();
  }
}
