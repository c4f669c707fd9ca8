package io.millrace.fleet.coordination;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifests;
import io.millrace.fleet.process.Problems;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Reads catalogs from deep storage on its own thread, since a stream thread must never wait for
 * that.
 */
public final class CatalogLoader implements AutoCloseable {
  private static final long RETRY_MILLIS = 500;

  /** Publishing a commit takes far less than this many tries. */
  private static final int QUIET_TRIES = 20;

  private final Manifests manifests;
  private final Problems problems;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("millrace-catalog").setDaemon(true).build());

  public CatalogLoader(Manifests manifests, Problems problems) {
    this.manifests = manifests;
    this.problems = problems;
  }

  /**
   * Completes once deep storage has every commit up to a number. It tries until it is cancelled.
   */
  public CompletableFuture<Catalog> load(String datasource, long atLeast) {
    CompletableFuture<Catalog> result = new CompletableFuture<>();
    thread.execute(() -> attempt(datasource, atLeast, result, 0));
    return result;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void attempt(
      String datasource, long atLeast, CompletableFuture<Catalog> result, int tries) {
    String subject = "catalog of " + datasource;
    try {
      Catalog catalog = manifests.load(datasource);
      if (catalog.number() >= atLeast) {
        result.complete(catalog);
      } else if (tries > QUIET_TRIES) {
        problems.report(
            subject,
            "waiting for commit %d to be in deep storage, which has %d"
                .formatted(atLeast, catalog.number()));
      }
    } catch (IOException | RuntimeException e) {
      problems.retrying(subject, e);
    }
    if (result.isDone()) {
      problems.clear(subject);
    } else {
      var unused =
          thread.schedule(
              () -> attempt(datasource, atLeast, result, tries + 1),
              RETRY_MILLIS,
              TimeUnit.MILLISECONDS);
    }
  }
}
