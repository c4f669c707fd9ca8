package io.millrace.connector;

import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.process.ReportingRetryPolicy;
import io.millrace.fleet.protocol.JobSpec;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.ingest.Outcome;
import io.millrace.sink.Loader;
import io.millrace.source.SplitReader;
import io.millrace.source.Splits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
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

  private final Fleet fleet;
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

  LaneReader(Fleet fleet, Workers workers, Message.Lane lane) {
    this.fleet = fleet;
    this.workers = workers;
    workers.laneOpened();
    StoredSpec job = fleet.specs().submission(lane.id());
    thread =
        workers.start(
            () -> {
              run(job, lane);
              return null;
            });
  }

  /** All that has been read, after a short wait for a full step. */
  synchronized List<Item> take() {
    long giveUp = System.currentTimeMillis() + workers.patienceMillis();
    try {
      for (long left = giveUp - System.currentTimeMillis();
          left > 0 && !ended && !isFull();
          left = giveUp - System.currentTimeMillis()) {
        wait(left);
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

  private void run(StoredSpec job, Message.Lane lane) throws InterruptedException {

    ReportingRetryPolicy patience =
        new ReportingRetryPolicy(
            fleet,
            "sink of " + job.id().datasource(),
            () -> !Thread.currentThread().isInterrupted());
    try (Splits input = workers.input(job);
        Loaders loaders =
            new Loaders(
                job.id(),
                fleet.specs()::pipeline,
                spec -> new Loader(spec, fleet.surroundings(null), patience))) {
      Chunk.Place start = lane.place();
      for (Split split : lane.splits()) {
        if (split.isClosing()) {
          loaders.endJob();
          put(new Finished(), 0);
          break;
        }
        try (SplitReader reader =
            job instanceof JobSpec.Replay replay
                ? new RejectChunks(fleet, replay, start)
                : input.open(split, start)) {
          for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
            put(
                new Read(
                    chunk, reader.place(), reader.storedBytesRead(), loaders.load(split, chunk)),
                chunk.bytes().length);
          }
        }
        if (split.equals(lane.splits().get(lane.splits().size() - 1))) {
          loaders.finish();
        }
        put(new Finished(), 0);
        start = Chunk.Place.START;
      }
    } catch (IOException | RuntimeException | LinkageError | StackOverflowError e) {
      put(new Failed(e), 0);
    } finally {
      patience.succeeded();
      end();
    }
  }

  private synchronized void put(Item item, long bytes) throws InterruptedException {
    while (isFull()) {
      notifyAll();
      wait();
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
