package io.millrace.source;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.columns.Dimension;
import io.millrace.columns.Schema;
import io.millrace.format.Chunk;
import io.millrace.format.Envelope;
import io.millrace.format.Records;
import io.millrace.format.Split;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.ingest.Polled;
import io.millrace.pipeline.Pipeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
      implements Polled {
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

  public Sampler(Pipeline pipeline, Surroundings surroundings, int limit) {
    this.pipeline = pipeline;
    this.limit = limit;
    ingester = new Ingester(pipeline, surroundings::compile);
    pipeline.schema().dimensions().forEach(each -> dimensions.put(each.name(), each));
  }

  public boolean isFull() {
    return entries.size() >= limit;
  }

  public List<Entry> entries() {
    return entries;
  }

  /** Those of the spec, and then those that were discovered. */
  public List<Dimension> dimensions() {
    return List.copyOf(dimensions.values());
  }

  public void read(Splits splits, Split split) throws IOException {
    try (SplitReader reader = splits.open(split, Chunk.Place.START)) {
      for (Chunk chunk = reader.next(); chunk != null && !isFull(); chunk = reader.next()) {
        read(split.name(), chunk);
      }
    }
  }

  public void read(KafkaRecord record) {
    List<Map<String, Object>> inputs = new ArrayList<>();
    Sample.decode(
        pipeline,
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
    Sample.decode(
        pipeline,
        chunk,
        (from, to, fields) -> {
          if (!isFull()) {
            byte[] event = Arrays.copyOfRange(chunk.bytes(), from, to);
            Records framed = new Records();
            framed.add(event);
            add(
                fields.get(),
                sink ->
                    ingester.ingest(
                        name,
                        0,
                        new Chunk(
                            chunk.place(), chunk.place().framing() == null ? event : framed.take()),
                        sink));
          }
        },
        reason -> keep(new Entry(null, null, true, reason)));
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
              block
                  .schema()
                  .dimensions()
                  .forEach(each -> dimensions.putIfAbsent(each.name(), each));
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

  private void keep(Entry entry) {
    if (!isFull()) {
      entries.add(entry);
    }
  }
}
