package io.millrace.ingest;

import io.millrace.chunk.Chunk;
import io.millrace.columns.Block;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.event.BadEventException;
import io.millrace.event.Row;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Spelling;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns batches of a pipeline's input into blocks. It holds no rows between calls. */
public final class Ingester extends EventProcessor implements Closeable {
  /** Takes rows that all belong to one segment interval. */
  public interface Sink {
    void accept(Interval interval, Rows rows);
  }

  private final Pipeline pipeline;
  private final BatchReader reader;
  private final NulledValues nulled = new NulledValues();
  private final ColumnInputs columns;

  /** The listed columns that no batch so far has had a value for. */
  private final Set<String> unvalued = new LinkedHashSet<>();

  private Consumer<Block> sink = rows -> {};
  private @Nullable BlockBuilder block;

  /** The clock tells which events are late. */
  public Ingester(Pipeline pipeline, Function<MorphlineSpec, Morphline> compiler, Clock clock) {
    super(pipeline, clock);
    this.pipeline = pipeline;
    reader = new BatchReader(pipeline, this, compiler);
    columns = new ColumnInputs(pipeline.columns(), transformed, nulled, () -> firstPosition + read);
    Schema schema = pipeline.schema();
    IntStream.range(Schema.FIRST_DIMENSION, schema.columnCount())
        .mapToObj(schema::name)
        .forEach(unvalued::add);
  }

  /** For a pipeline whose morphline, if it has one, needs no plugin. */
  public Ingester(Pipeline pipeline) {
    this(
        pipeline,
        script -> MorphlineCompiler.compile(script, MorphlineOptions.trusted()),
        Clock.systemUTC());
  }

  /** Reads part of an input, which is the job's {@code ordinal}th. */
  public Outcome ingest(String input, int ordinal, Chunk chunk, Sink target) {
    return ingestUnsplit(input, ordinal, chunk, bySegment(target));
  }

  /** The same, but a block's rows may lie in any segments. */
  public Outcome ingestUnsplit(String input, int ordinal, Chunk chunk, Consumer<Block> target) {
    return ingest(target, () -> reader.read(input, ordinal, chunk));
  }

  /** Reads Kafka records. One that holds no event counts as filtered. */
  public Outcome ingest(PolledRecords records, Sink target) {
    return ingest(bySegment(target), () -> reader.read(records));
  }

  /** The same, but a block's rows may lie in any segments. */
  public Outcome ingestUnsplit(PolledRecords records, Consumer<Block> target) {
    return ingest(target, () -> reader.read(records));
  }

  /** Segments take no deletes. */
  @Override
  public void onRow(int from, int to, Row row) {
    if (row instanceof Row.ForSolr) {
      onReject(
          from,
          to,
          new BadEventException(BadEventException.Kind.TRANSFORM, "loadSolr needs the sink solr"));
    } else {
      onDropped(1);
    }
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  @Override
  protected boolean take(long time, int from, int to) {
    if (block == null) {
      block =
          new BlockBuilder(
              pipeline,
              columns.newAppenders(),
              new DiscoveredColumns(pipeline.columns(), event, transformed));
    }
    boolean stored = block.add(time);
    if (stored && block.isFull()) {
      emit();
    }
    return stored;
  }

  private Consumer<Block> bySegment(Sink target) {
    return rows -> pipeline.segments().buckets().split(rows).forEach(target::accept);
  }

  private Outcome ingest(Consumer<Block> target, Runnable reading) {
    sink = target;
    block = null;
    nulled.take();
    reading.run();
    emit();
    return finish(
        nulled.take(),
        hasStoredAny()
            ? unvalued.stream().map(name -> new EmptyColumn(name, similarField(name))).toList()
            : null);
  }

  private void emit() {
    if (block != null) {
      block.emit(sink, unvalued);
      block = null;
    }
  }

  private @Nullable String similarField(String column) {
    String field =
        pipeline.columns().metrics().stream()
            .filter(rule -> rule.metric().name().equals(column))
            .flatMap(rule -> rule.fields().stream())
            .findFirst()
            .orElse(column);
    return Spelling.nearest(field, event.unread()).orElse(null);
  }
}
