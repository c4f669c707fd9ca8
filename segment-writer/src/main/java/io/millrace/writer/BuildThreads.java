package io.millrace.writer;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs attempts on a thread for each busy datasource, so that a stream thread never waits for one,
 * nor one datasource for another's storage. They take turns at memory, a segment at a time, in
 * {@link MemoryBudget}.
 */
final class BuildThreads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BuildThreads.class);

  /** Attempts up to this size that start together share a spool, and so one pass over the topic. */
  private static final long SMALL_BYTES = 8 << 20;

  /** Two of the largest spools fit, and leave room for others. */
  private static final int SCRATCH_MIB = 2_304;

  private final BlockLog log;
  private final Path scratchFolder;
  private final SegmentBuilder builder;
  private final Semaphore scratchMib = new Semaphore(SCRATCH_MIB);
  private final ExecutorService pool =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("millrace-builder-%d").setDaemon(true).build());
  private final LoadingCache<Owner, Executor> threads =
      CacheBuilder.newBuilder()
          .weakValues()
          .build(CacheLoader.from(() -> MoreExecutors.newSequentialExecutor(pool)));

  /** A job's large segments are built beside its datasource's stream, so as not to hold it up. */
  private record Owner(String datasource, boolean ofJobs) {}

  BuildThreads(BlockLog log, Path scratchFolder, SegmentBuilder builder) {
    this.log = log;
    this.scratchFolder = scratchFolder;
    this.builder = builder;
  }

  /** The attempts are of one partition. */
  void start(List<BuildAttempt> attempts) {
    List<BuildAttempt> small =
        attempts.stream().filter(each -> each.bytes() <= SMALL_BYTES).toList();
    Spool shared = new Spool(log, scratchFolder, small);
    for (BuildAttempt attempt : attempts) {
      if (attempt.bytes() <= SMALL_BYTES) {
        threadOf(attempt).execute(() -> run(attempt, shared, 0));
      } else {
        Spool own = new Spool(log, scratchFolder, List.of(attempt));
        int mib = (int) (Math.min(attempt.bytes(), Batch.MAX_ATTEMPT_BYTES) >> 20);
        threadOf(attempt).execute(() -> run(attempt, own, mib));
      }
    }
  }

  /** Stops an attempt, and deletes the uploads that its stage never announced. */
  void cancel(BuildAttempt attempt) {
    attempt.cancel();
    threadOf(attempt).execute(() -> builder.undo(attempt));
  }

  @Override
  public void close() {
    MoreExecutors.shutdownAndAwaitTermination(pool, Duration.ofSeconds(20));
  }

  private Executor threadOf(BuildAttempt attempt) {
    return threads.getUnchecked(new Owner(attempt.id().datasource(), attempt.id().isJob()));
  }

  private void run(BuildAttempt attempt, Spool spool, int mib) {
    scratchMib.acquireUninterruptibly(mib);
    try {
      spool.fill(attempt);
      builder.build(attempt, spool);
    } catch (CancellationException e) {
      LOG.debug("an attempt at {} ended early", attempt.id(), e);
    } catch (IOException | RuntimeException | Error e) {
      LOG.debug("an attempt at {} failed", attempt.id(), e);
      attempt.fail(e);
    } finally {
      spool.leave();
      scratchMib.release(mib);
      attempt.end();
    }
  }
}
