package io.millrace.source;

import com.google.common.collect.Lists;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Split;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.files.LocalFiles;
import io.millrace.ingest.Findings;
import io.millrace.ingest.Ingester;
import io.millrace.ingest.Outcome;
import io.millrace.partition.MemoryBudget;
import io.millrace.pipeline.Pipeline;
import io.millrace.segment.SegmentZip;
import io.millrace.source.read.Splits;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * What Druid's reader finds in the segments that a spec makes of its input.
 *
 * @param rows without their null values
 */
public record Stored(
    List<Map<String, Object>> rows, List<String> rejects, Findings findings, long filtered) {
  /**
   * Every chunk is read by a reader of its own, as after a fail-over, and every block is encoded.
   */
  public static Stored of(Pipeline pipeline) throws IOException {
    return of(pipeline, ConnectorContext.LOCAL, SplitList.Purpose.JOB);
  }

  public static Stored of(Pipeline pipeline, ConnectorContext context, SplitList.Purpose purpose)
      throws IOException {
    try (Splits input = new Splits(pipeline, context)) {
      return of(pipeline, input, input.list(purpose).splits());
    }
  }

  private static Stored of(Pipeline pipeline, Splits input, List<Split> splits) throws IOException {
    Map<Interval, List<Rows>> blocks = new TreeMap<>(Comparator.comparingLong(Interval::start));
    Ingester ingester = new Ingester(pipeline);
    List<Outcome> outcomes = new ArrayList<>();
    for (Split split : splits) {
      for (Chunk.Place place = Chunk.Place.START; place != null; ) {
        try (SplitReader reader = input.open(split, place)) {
          Chunk chunk = reader.next();
          place = chunk == null ? null : Json.read(Json.write(reader.place()), Chunk.Place.class);
          if (chunk != null) {
            // The newest block goes first, since blocks can reach a writer in any order.
            outcomes.add(
                ingester.ingest(
                    Path.of(split.name()).getFileName().toString(),
                    split.ordinal(),
                    chunk,
                    (interval, rows) ->
                        blocks
                            .computeIfAbsent(interval, same -> new ArrayList<>())
                            .add(
                                0, EncodedBlock.wrap(ByteBuffer.wrap(EncodedBlock.encode(rows))))));
          }
        }
      }
    }
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Map.Entry<Interval, List<Rows>> segment : blocks.entrySet()) {
      ByteArrayOutputStream zip = new ByteArrayOutputStream();
      MemoryBudget.ofHeap()
          .build(segment.getValue(), sorted -> SegmentZip.write(sorted, segment.getKey(), zip, 0));
      rows.addAll(read(zip.toByteArray()));
    }
    return new Stored(
        rows,
        outcomes.stream()
            .flatMap(each -> each.rejections().stream())
            .map(each -> each.provenance().origin() + " " + each.cause().reason())
            .toList(),
        outcomes.stream().map(Outcome::findings).reduce(Findings.NONE, Findings::plus),
        outcomes.stream().mapToLong(Outcome::filtered).sum());
  }

  public static Stored of(Pipeline pipeline, Path file) throws IOException {
    return of(LocalFiles.insteadOf(pipeline, List.of(file)));
  }

  public static List<Map<String, Object>> read(byte[] zip) throws IOException {
    List<Map<String, Object>> rows = new ArrayList<>();
    try (SegmentReader reader = new SegmentReader(new ByteArrayInputStream(zip))) {
      reader.scan(
          Interval.ETERNITY,
          (time, names, values) -> {
            Map<String, Object> row = new TreeMap<>(Map.of(Schema.TIME_NAME, time));
            IntStream.range(0, values.length)
                .filter(i -> values[i] != null)
                .forEach(i -> row.put(names.get(i), values[i]));
            rows.add(row);
          });
    }
    return rows;
  }

  /** Each row as text, such as {@code {__time=1, site=weir}}. */
  public List<String> lines() {
    return Lists.transform(rows, Object::toString);
  }
}
