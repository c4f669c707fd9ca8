package io.millrace.connector;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.source.read.Splits;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.IOUtils;

/**
 * The threads on which a process lists and reads input, since a stream thread must never wait for a
 * server.
 */
final class Workers implements AutoCloseable {
  private static final long READ_AHEAD_BYTES = 48 << 20;
  private static final long MAX_BYTES_PER_LANE = 16 << 20;
  private static final long ROUND_MILLIS = 600;

  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("millrace-input-%d").setDaemon(true).build());
  private final AtomicInteger running = new AtomicInteger();

  /** What listed each job that is still being read, and may hold its snapshot. */
  private final Map<Splits, PipelineId> listings = new ConcurrentHashMap<>();

  <T> Future<T> start(Callable<T> work) {
    return threads.submit(work);
  }

  void laneOpened() {
    running.incrementAndGet();
  }

  void laneClosed() {
    running.decrementAndGet();
  }

  long readAheadPerLane() {
    return Math.min(MAX_BYTES_PER_LANE, READ_AHEAD_BYTES / Math.max(1, running.get()));
  }

  /** How long the stream thread may wait for one lane, so that it soon gets round to all. */
  long patienceMillis() {
    return Math.max(10, ROUND_MILLIS / Math.max(1, running.get()));
  }

  void hold(Splits listing, PipelineId job) {
    listings.put(listing, job);
  }

  void releaseListings(KnownJobs jobs) {
    listings.forEach(
        (listing, id) -> {
          Job job = requireNonNull(jobs.state(id).job());
          if (job.isOver() || job.phase().compareTo(Job.Phase.READING) > 0) {
            listings.remove(listing);
            IOUtils.closeQuietly(listing);
          }
        });
  }

  @Override
  public void close() {
    threads.shutdownNow();
    listings.keySet().forEach(IOUtils::closeQuietly);
  }
}
