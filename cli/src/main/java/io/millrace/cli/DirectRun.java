package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.process.Problems;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RowSink;
import io.millrace.sink.Loader;
import io.millrace.sink.RetryPolicy;
import io.millrace.sink.Throttle;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.SplitReader;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a job whose rows go to a sink. It needs no broker, since there is nothing to commit. */
final class DirectRun implements RetryPolicy {
  private static final int MAX_THREADS = 8;

  private final Pipeline pipeline;
  private final ConnectorContext surroundings;
  private final Supplier<RowSink> sinks;
  private final Throttle throttle;
  private final AtomicLong bytesRead = new AtomicLong();
  private final Consumer<Outcome.Rejection> rejects;
  private final Problems problems = new Problems(Messages::warn);
  private final ProgressLine progress = new ProgressLine();
  private BooleanSupplier enough = () -> false;
  private PipelineState account;
  private boolean sinkHasAnswered;
  private volatile boolean stopped;

  DirectRun(
      Pipeline pipeline,
      ConnectorContext surroundings,
      Supplier<RowSink> sinks,
      Consumer<Outcome.Rejection> rejects) {
    this.pipeline = pipeline;
    this.surroundings = surroundings;
    this.sinks = sinks;
    throttle = new Throttle(pipeline.tuning().pace());
    this.rejects = rejects;
    account = PipelineState.empty(PipelineId.stream(pipeline.datasource()));
  }

  /**
   * A glance reads the splits in order. Throws {@link CommandException} if one cannot be loaded.
   */
  void run(SplitList.Purpose purpose, BooleanSupplier hasEnough)
      throws IOException, InterruptedException {
    enough = hasEnough;
    try (Splits listing = new Splits(pipeline, surroundings);
        RowSink probe = sinks.get()) {
      Queue<Split> splits = new ConcurrentLinkedQueue<>(listing.list(purpose).splits());
      probe.beginJob(List.copyOf(splits));
      int total = splits.size();
      int channels = pipeline.tuning().pace().channels();
      int count =
          purpose == SplitList.Purpose.GLANCE
              ? 1
              : Ints.constrainToRange(total, 1, channels > 0 ? channels : MAX_THREADS);
      ExecutorService threads = Executors.newFixedThreadPool(count);
      try {
        for (Future<Void> lane :
            threads.invokeAll(
                Collections.<Callable<Void>>nCopies(count, () -> load(splits, total)))) {
          lane.get();
        }
      } catch (ExecutionException e) {
        Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
        throw new IOException(e.getCause());
      } finally {
        threads.shutdownNow();
      }
      if (failure().isEmpty()) {
        probe.endJob();
      }
    }
  }

  long bytesRead() {
    return bytesRead.get();
  }

  synchronized Ledger ledger() {
    return Ledger.of(List.of(account));
  }

  synchronized Optional<String> failure() {
    return account.failure(pipeline.tuning());
  }

  /** A sink that has never answered is more likely misspelt than down. */
  @Override
  public synchronized void failed(Exception cause) throws IOException {
    if (!sinkHasAnswered || stopped) {
      throw new IOException(cause);
    }
    problems.retrying("the sink", cause);
  }

  @Override
  public synchronized void succeeded() {
    sinkHasAnswered = true;
    problems.clear("the sink");
  }

  private @Nullable Void load(Queue<Split> splits, int total) throws IOException {
    Split split = null;
    try (Splits input = new Splits(pipeline, surroundings);
        Loader loader = new Loader(pipeline, surroundings, sinks.get(), throttle, this)) {
      for (split = splits.poll(); split != null && !stopped; split = splits.poll()) {
        try (SplitReader reader = input.open(split, Chunk.Place.START)) {
          for (Chunk chunk = reader.next(); chunk != null && !stopped; chunk = reader.next()) {
            bytesRead.addAndGet(chunk.bytes().length);
            count(loader.load(split, chunk), (total - splits.size() - 1.0) / total);
          }
        }
      }
      loader.finish();
      return null;
    } catch (IOException | UncheckedIOException | BadInputException e) {
      stopped = true;
      throw new CommandException(
          (split == null ? "" : "cannot load " + split.name() + ": ") + Problems.describe(e));
    }
  }

  private synchronized void count(Outcome outcome, double shareDone) {
    outcome.rejections().forEach(rejects);
    account = account.plus(Counts.of(outcome).plus(Tally.loaded(outcome)), outcome.findings());
    progress.update("events", account.counts().get(Counter.READ), shareDone);
    stopped |= account.earlyFailure(pipeline.tuning()).isPresent() || enough.getAsBoolean();
  }
}
