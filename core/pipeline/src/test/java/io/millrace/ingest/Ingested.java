package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Block;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.format.Chunk;
import io.millrace.format.ChunkReader;
import io.millrace.pipeline.Pipeline;
import io.millrace.spec.DruidSpec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a spec makes of some input, with each row as text such as {@code 1709546400000 site=weir}.
 */
public record Ingested(
    List<String> rows,
    long read,
    long filtered,
    List<String> rejects,
    List<String> rejectedBytes,
    List<Nulled> nulled) {
  public static final String JSON = "{'type':'json'}";
  public static final String CSV = "{'type':'csv','findColumnsFromHeader':true}";

  /** A spec, in which single quotes stand for double ones and backticks for single ones. */
  public static String spec(String format, String schema) {
    return json(
        """
        {'type':'index_parallel','spec':{
          'dataSchema':{'dataSource':'test','timestampSpec':{'column':'ts'},'granularitySpec':{'rollup':false},%s},
          'ioConfig':{'inputSource':{'type':'inline','data':''},'inputFormat':%s}}}"""
            .formatted(schema, format));
  }

  public static String json(String text) {
    return text.replace('\'', '"').replace('`', '\'');
  }

  public static Pipeline pipeline(String format, String schema) {
    return DruidSpec.read(spec(format, schema), Path.of("")).pipeline();
  }

  public static Ingested file(Pipeline pipeline, String text) {
    return file(pipeline, text.getBytes(UTF_8));
  }

  public static Ingested file(Pipeline pipeline, byte[] bytes) {
    try (ChunkReader reader =
        new ChunkReader(pipeline, new ByteArrayInputStream(bytes), Chunk.Place.START)) {
      List<Chunk> chunks = new ArrayList<>();
      for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
        chunks.add(chunk);
      }
      return chunks(pipeline, chunks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Ingested chunks(Pipeline pipeline, List<Chunk> chunks) {
    Ingester ingester = new Ingester(pipeline);
    Ingested all = empty();
    for (Chunk chunk : chunks) {
      all =
          all.plus(
              ingester.ingest(chunk, all::addRows), chunk.bytes(), Origins.inFile("line", chunk));
    }
    return all;
  }

  public static Ingested records(Pipeline pipeline, String... records) {
    byte[] bytes = String.join("", records).getBytes(UTF_8);
    int[] ends = Arrays.stream(records).mapToInt(record -> record.getBytes(UTF_8).length).toArray();
    Arrays.parallelPrefix(ends, Integer::sum);
    Ingested all = empty();
    return all.plus(
        new Ingester(pipeline).ingest(bytes, 0, ends, all::addRows),
        bytes,
        position -> "byte:" + position);
  }

  private static Ingested empty() {
    return new Ingested(
        new ArrayList<>(), 0, 0, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  private Ingested plus(Outcome outcome, byte[] input, Origins origins) {
    for (Outcome.Rejection each : outcome.rejections()) {
      rejects.add(origins.of(each.from()) + " " + each.reason());
      rejectedBytes.add(new String(input, each.from(), each.to() - each.from(), UTF_8));
    }
    nulled.addAll(outcome.nulled());
    return new Ingested(
        rows, read + outcome.read(), filtered + outcome.filtered(), rejects, rejectedBytes, nulled);
  }

  private void addRows(Interval interval, Rows added) {
    Block block = Block.of(added);
    for (int row = 0; row < block.count(); row++) {
      StringBuilder text = new StringBuilder().append(block.value(Schema.TIME, row));
      for (int column = Schema.FIRST_DIMENSION; column < block.columns().size(); column++) {
        if (block.value(column, row) != null) {
          text.append(' ')
              .append(block.schema().name(column))
              .append('=')
              .append(block.value(column, row));
        }
      }
      rows.add(text.toString());
    }
  }
}
