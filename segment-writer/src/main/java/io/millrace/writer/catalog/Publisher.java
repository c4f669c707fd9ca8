package io.millrace.writer.catalog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifests;
import io.millrace.fleet.coordination.CatalogStorage;
import io.millrace.fleet.coordination.PendingWrite;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.stage.Backoff;
import io.millrace.fleet.stage.Problems;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Loads catalogs and publishes commits for a writer's coordinators. A datasource whose storage
 * fails is parked and tried again, and one whose storage hangs holds no more than two threads.
 */
public final class Publisher implements AutoCloseable {
  private static final int THREADS = 32;
  private static final int QUIET_ATTEMPTS = 4;

  private final DeepStorage storage;
  private final Consumer<Message.Written> coordinators;
  private final Problems problems;
  private final Set<Partition> open = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(
          THREADS,
          new ThreadFactoryBuilder().setNameFormat("millrace-publisher-%d").setDaemon(true).build(),
          new ThreadPoolExecutor.DiscardPolicy());

  /** {@code coordinators} returns once Kafka has a message. */
  public Publisher(DeepStorage storage, Consumer<Message.Written> coordinators, Problems problems) {
    this.storage = storage;
    this.coordinators = coordinators;
    this.problems = problems;
    threads.setKeepAliveTime(5, TimeUnit.SECONDS);
    threads.allowCoreThreadTimeOut(true);
  }

  /** Storage for one coordinator, for as long as it has its partition. */
  public CatalogStorage open() {
    Partition partition = new Partition();
    open.add(partition);
    return partition;
  }

  /** How many catalogs this writer's coordinators hold. */
  public int catalogs() {
    return open.stream().mapToInt(partition -> partition.loaded.size()).sum();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private final class Partition implements CatalogStorage {
    private final Set<String> loaded = ConcurrentHashMap.newKeySet();
    private final Set<String> troubles = ConcurrentHashMap.newKeySet();
    private final Map<String, CompletableFuture<Boolean>> lastWrites = new ConcurrentHashMap<>();

    @Override
    public CompletableFuture<Catalog> load(String datasource, long atLeast) {
      loaded.add(datasource);
      return persist(
          "catalog of " + datasource,
          () -> {
            Catalog catalog = new Manifests(storage).load(datasource);
            if (catalog.number() < atLeast) {
              throw new BehindException(atLeast, catalog.number());
            }
            return catalog;
          });
    }

    @Override
    public void write(PendingWrite write) {
      Callable<Boolean> work =
          () -> {
            coordinators.accept(write.carryOut(storage));
            return true;
          };
      lastWrites.compute(
          write.datasource(),
          (datasource, last) ->
              requireNonNullElse(last, CompletableFuture.completedFuture(true))
                  .thenCompose(done -> persist("publishing of " + datasource, work)));
    }

    @Override
    public void close() {
      open.remove(this);
      troubles.forEach(problems::clear);
    }

    /**
     * Tries until it succeeds. After {@link #close} nothing more begins, and it never completes.
     */
    private <T> CompletableFuture<T> persist(String subject, Callable<T> work) {
      CompletableFuture<T> result = new CompletableFuture<>();
      threads.execute(() -> attempt(subject, work, result, 1));
      return result;
    }

    private <T> void attempt(
        String subject, Callable<T> work, CompletableFuture<T> result, int number) {
      if (!open.contains(this)) {
        return;
      }
      try {
        T value = work.call();
        if (troubles.remove(subject)) {
          problems.clear(subject);
        }
        result.complete(value);
      } catch (Exception | LinkageError | StackOverflowError e) {
        // Those who took the partition over will say what they find.
        if (open.contains(this) && !(e instanceof BehindException && number <= QUIET_ATTEMPTS)) {
          troubles.add(subject);
          problems.retrying(subject, e);
        }
        var unused =
            threads.schedule(
                () -> attempt(subject, work, result, number + 1),
                Backoff.after(number).toMillis(),
                TimeUnit.MILLISECONDS);
      }
    }
  }

  /** A commit is still on its way to deep storage, as is usual just after a partition has moved. */
  private static final class BehindException extends IOException {
    private static final long serialVersionUID = 1;

    BehindException(long wanted, long found) {
      super("commit %d is not yet in deep storage, which has %d".formatted(wanted, found));
    }
  }
}
