package io.millrace.preview;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Throwables;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Records;
import io.millrace.chunk.Split;
import io.millrace.columns.Dimension;
import io.millrace.columns.Schema;
import io.millrace.event.Envelope;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.PolledRecords;
import io.millrace.pipeline.Pipeline;
import io.millrace.source.ConnectorContext;
import io.millrace.source.read.Splits;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Shows what a spec makes of each of its first events, one event at a time. */
public final class Sampler {
  private final Pipeline pipeline;
  private final int limit;
  private final Ingester ingester;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, Dimension> dimensions = new LinkedHashMap<>();
  private boolean stopped;
  private volatile boolean inputIsEmpty;

  /** Gives a sampler its input, until it {@link #isDone} or the input ends. */
  public interface Reading {
    void run() throws IOException;
  }

  /**
   * An event as it was decoded, and as it would be stored. One that was filtered has no row and no
   * error.
   *
   * @param parsed by column name
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Entry(
      @Nullable Map<String, Object> input,
      @Nullable Map<String, @Nullable Object> parsed,
      @Nullable Boolean unparseable,
      @Nullable String error) {}

  /** One Kafka record. */
  public record KafkaRecord(byte[] bytes, String origin, long offset, Envelope envelope)
      implements PolledRecords {
    @Override
    public int count() {
      return 1;
    }

    @Override
    public int start(int record) {
      return record == 0 ? 0 : bytes.length;
    }

    @Override
    public long offset(int record) {
      return offset;
    }

    @Override
    public String origin(int record) {
      return origin;
    }

    @Override
    public Envelope envelope(int record) {
      return envelope;
    }
  }

  public Sampler(Pipeline pipeline, ConnectorContext context, int limit) {
    this.pipeline = pipeline;
    this.limit = limit;
    ingester = new Ingester(pipeline, context::compile, Clock.systemUTC());
    pipeline.schema().dimensions().forEach(each -> dimensions.put(each.name(), each));
  }

  /**
   * Takes the sample, once, and returns on time with what there is by then. Any source can stall,
   * so the reading has a thread of its own, which is left to end by itself.
   *
   * @throws BadInputException if the time runs out before the first event
   */
  public void take(Duration timeout, Reading reading) throws IOException {
    FutureTask<Boolean> task =
        new FutureTask<>(
            () -> {
              try (ingester) {
                reading.run();
              }
              return true;
            });
    Thread thread = new Thread(task, "millrace-sampler");
    thread.setDaemon(true);
    thread.start();
    try {
      task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      if (entries().isEmpty() && !inputIsEmpty) {
        throw new BadInputException(
            "no event was read within %,d ms (samplerConfig.timeoutMs)"
                .formatted(timeout.toMillis()));
      }
    } catch (ExecutionException e) {
      Throwable cause = requireNonNullElse(e.getCause(), e);
      Throwables.throwIfUnchecked(cause);
      throw cause instanceof IOException failure ? failure : new IOException(cause);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    } finally {
      stop();
      task.cancel(true);
    }
  }

  /** The input has answered that it has nothing yet, so waiting in vain is no failure. */
  public void noteEmptyInput() {
    inputIsEmpty = true;
  }

  /** Whether it is full, or its time has run out. */
  public synchronized boolean isDone() {
    return stopped || entries.size() >= limit;
  }

  public synchronized List<Entry> entries() {
    return List.copyOf(entries);
  }

  /** Those of the spec, and then those that were discovered. */
  public synchronized List<Dimension> dimensions() {
    return List.copyOf(dimensions.values());
  }

  public void read(Splits splits, Split split) throws IOException {
    splits.read(
        split,
        Chunk.Place.START,
        (chunk, reader) -> {
          read(split.name(), chunk);
          return !isDone();
        });
  }

  public void read(KafkaRecord record) {
    List<Map<String, Object>> inputs = new ArrayList<>();
    decode(
        new Chunk(Chunk.Place.START, record.bytes),
        (from, to, fields) -> inputs.add(fields.get()),
        reason -> {});
    add(inputs.isEmpty() ? null : inputs.get(0), sink -> ingester.ingest(record, sink));
  }

  private void read(String name, Chunk chunk) {
    if (chunk.place().content() != Chunk.Content.EVENTS) {
      add(null, sink -> ingester.ingest(name, 0, chunk, sink));
      return;
    }
    decode(
        chunk,
        (from, to, fields) -> {
          byte[] event = Arrays.copyOfRange(chunk.bytes(), from, to);
          Records framed = new Records();
          framed.add(event);
          Chunk alone =
              new Chunk(chunk.place(), chunk.place().framing() == null ? event : framed.take());
          add(fields.get(), sink -> ingester.ingest(name, 0, alone, sink));
        },
        reason -> keep(new Entry(null, null, true, reason)));
  }

  /** The rest of a chunk can take long, as when a regular expression times out on every line. */
  private void decode(Chunk chunk, Sample.Visitor events, Consumer<String> rejects) {
    try {
      Sample.decode(
          pipeline,
          chunk,
          (from, to, fields) -> {
            leaveIfDone();
            events.visit(from, to, fields);
          },
          reason -> {
            leaveIfDone();
            rejects.accept(reason);
          });
    } catch (CancellationException e) {
      stop();
    }
  }

  private void leaveIfDone() {
    if (isDone()) {
      throw new CancellationException();
    }
  }

  private void add(
      @Nullable Map<String, Object> input, Function<Ingester.Sink, Outcome> ingestion) {
    PreviewRows rows =
        new PreviewRows(
            (time, names, values) -> {
              Map<String, @Nullable Object> row =
                  new LinkedHashMap<>(Map.of(Schema.TIME_NAME, time));
              IntStream.range(0, values.length)
                  .forEach(column -> row.put(names.get(column), values[column]));
              keep(new Entry(input, row, null, null));
            },
            limit);
    Outcome outcome =
        ingestion.apply(
            (interval, block) -> {
              discover(block.schema());
              rows.accept(interval, block);
            });
    rows.finish();
    outcome
        .findings()
        .firstRejects()
        .forEach(reject -> keep(new Entry(input, null, true, reject.reason())));
    if (outcome.filtered() > 0) {
      keep(new Entry(input, null, null, null));
    }
  }

  private synchronized void discover(Schema schema) {
    schema.dimensions().forEach(each -> dimensions.putIfAbsent(each.name(), each));
  }

  private synchronized void keep(Entry entry) {
    if (!isDone()) {
      entries.add(entry);
    }
  }

  private synchronized void stop() {
    stopped = true;
  }
}
