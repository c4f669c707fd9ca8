package io.millrace.ingest;

import io.millrace.chunk.Chunk;
import io.millrace.event.BadEventException;
import io.millrace.event.Field;
import io.millrace.event.Row;
import io.millrace.morphline.Morphline;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns batches of a pipeline's input into the rows of its sink. */
public final class SinkIngester extends EventProcessor implements Closeable {
  private final BatchReader reader;
  private final boolean discovers;

  /** The listed dimensions or, with none, the transforms. */
  private final Map<String, InputField> named = new LinkedHashMap<>();

  private final List<String> listed;
  private final List<Row> rows = new ArrayList<>();
  private final List<Spot> spots = new ArrayList<>();

  /** Stores rows. */
  public interface Writer {
    /** Returns why any were refused, by their index. */
    Map<Integer, String> write(List<Row> rows) throws IOException;
  }

  public SinkIngester(Pipeline pipeline, Function<MorphlineSpec, Morphline> compiler) {
    super(pipeline, Clock.systemUTC());
    reader = new BatchReader(pipeline, this, compiler);
    discovers = pipeline.columns().discovery() != null;
    listed =
        discovers
            ? List.copyOf(pipeline.transforms().expressions().keySet())
            : pipeline.columns().dimensions().stream()
                .map(rule -> rule.dimension().name())
                .toList();
    listed.forEach(name -> named.put(name, transformed.input(name)));
  }

  public Outcome load(String input, int ordinal, Chunk chunk, Writer writer) throws IOException {
    return load(writer, () -> reader.read(input, ordinal, chunk));
  }

  public Outcome load(PolledRecords records, Writer writer) throws IOException {
    return load(writer, () -> reader.read(records));
  }

  @Override
  public void onRow(int from, int to, Row row) {
    add(row, from, to);
    read++;
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  /** A listed field that has no value is null. Any other is left out. */
  @Override
  protected boolean take(long time, int from, int to) {
    List<String> names = discovers ? new ArrayList<>() : listed;
    List<@Nullable Object> values = new ArrayList<>();
    for (Field field : discovers ? event.discovered() : List.<Field>of()) {
      if (field.kind() != Field.Kind.NULL && !named.containsKey(field.name())) {
        names.add(field.name());
        values.add(field.value());
      }
    }
    named.forEach(
        (name, input) -> {
          Object value = input.get().value();
          if (discovers && value != null) {
            names.add(name);
          }
          if (!discovers || value != null) {
            values.add(value instanceof Object[] array ? Arrays.asList(array) : value);
          }
        });
    add(new Row.Put(names, values.toArray()), from, to);
    return true;
  }

  private void add(Row row, int from, int to) {
    rows.add(row);
    spots.add(spot(from, to));
  }

  private Outcome load(Writer writer, Runnable reading) throws IOException {
    try {
      reading.run();
      if (!rows.isEmpty()) {
        new TreeMap<>(writer.write(rows))
            .forEach(
                (index, reason) ->
                    reject(
                        spots.get(index),
                        new BadEventException(BadEventException.Kind.SINK, reason)));
      }
      return finish(List.of(), null);
    } finally {
      rows.clear();
      spots.clear();
    }
  }
}
