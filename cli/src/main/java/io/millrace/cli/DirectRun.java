package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Split;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.ledger.Tally;
import io.millrace.fleet.stage.Problems;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Outcome;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.RowSink;
import io.millrace.sink.Loader;
import io.millrace.sink.RetryPolicy;
import io.millrace.sink.Throttle;
import io.millrace.source.ConnectorContext;
import io.millrace.source.SplitList;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a job whose rows go to a sink. It needs no broker, since there is nothing to commit. */
final class DirectRun implements RetryPolicy {
  private static final int MAX_THREADS = 8;

  private final Pipeline pipeline;
  private final ConnectorContext connectors;
  private final Supplier<RowSink> sinks;
  private final Throttle throttle;
  private final LocalRead read;
  private final Consumer<Outcome.Rejection> rejects;
  private final Problems problems = new Problems(Messages::warn);

  private boolean sinkHasAnswered;

  DirectRun(
      Pipeline pipeline,
      ConnectorContext connectors,
      Supplier<RowSink> sinks,
      Consumer<Outcome.Rejection> rejects) {
    this.pipeline = pipeline;
    this.connectors = connectors;
    this.sinks = sinks;
    throttle = new Throttle(pipeline.tuning().pace());
    this.rejects = rejects;
    read = new LocalRead(pipeline.datasource(), "load");
  }

  /**
   * A glance reads the splits in order. Throws {@link CommandException} if one cannot be loaded.
   */
  void run(SplitList.Purpose purpose, BooleanSupplier hasEnough)
      throws IOException, InterruptedException {
    BooleanSupplier enough =
        () -> hasEnough.getAsBoolean() || read.state().earlyFailure(pipeline.tuning()).isPresent();
    try (Splits listing = new Splits(pipeline, connectors);
        RowSink probe = sinks.get()) {
      List<Split> splits = listing.list(purpose).splits();
      probe.beginJob(splits);
      read.add(splits);
      int channels = pipeline.tuning().pace().channels();
      int count =
          purpose == SplitList.Purpose.GLANCE
              ? 1
              : Ints.constrainToRange(splits.size(), 1, channels > 0 ? channels : MAX_THREADS);
      ExecutorService threads = Executors.newFixedThreadPool(count);
      try {
        for (Future<Void> lane :
            threads.invokeAll(Collections.<Callable<Void>>nCopies(count, () -> load(enough)))) {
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
    return read.bytesRead();
  }

  Ledger ledger() {
    return Ledger.of(List.of(read.state()));
  }

  Optional<String> failure() {
    return read.state().failure(pipeline.tuning());
  }

  /** A sink that has never answered is more likely misspelt than down. */
  @Override
  public synchronized void failed(Exception cause) throws IOException {
    if (!sinkHasAnswered || read.hasStopped()) {
      throw new IOException(cause);
    }
    problems.retrying("the sink", cause);
  }

  @Override
  public synchronized void succeeded() {
    sinkHasAnswered = true;
    problems.clear("the sink");
  }

  private @Nullable Void load(BooleanSupplier enough) {
    try (Splits input = new Splits(pipeline, connectors);
        Loader loader = new Loader(pipeline, connectors, sinks.get(), throttle, this)) {
      read.drain(input, enough, (split, chunk) -> stored(loader.load(split, chunk)));
      loader.finish();
      return null;
    } catch (IOException | UncheckedIOException | BadInputException e) {
      read.stop();
      throw new CommandException(Problems.describe(e));
    }
  }

  private synchronized Outcome stored(Outcome outcome) {
    outcome.rejections().forEach(rejects);
    read.count(Tally.loaded(outcome), Findings.NONE);
    return outcome;
  }
}
