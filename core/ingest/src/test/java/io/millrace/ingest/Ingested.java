package io.millrace.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.millrace.chunk.Chunk;
import io.millrace.columns.Block;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.Envelope;
import io.millrace.format.TextChunks;
import io.millrace.pipeline.Pipeline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a spec makes of some input, with each row as text such as {@code 1709546400000 site=weir}.
 */
public record Ingested(
    List<String> rows,
    long read,
    long filtered,
    List<String> rejects,
    List<String> rejectedBytes,
    List<NulledCount> nulled) {
  public static final String JSON = "{'type':'json'}";
  public static final String CSV = "{'type':'csv','findColumnsFromHeader':true}";

  /** A spec, in which single quotes stand for double ones and backticks for single ones. */
  public static String spec(String format, String schema) {
    return spec(format, schema, "");
  }

  public static String spec(String format, String schema, String tuning) {
    return json(
        """
        {'type':'index_parallel','spec':{
          'dataSchema':{'dataSource':'test','timestampSpec':{'column':'ts'},'granularitySpec':{'rollup':false},%s},
          'ioConfig':{'inputSource':{'type':'inline','data':''},'inputFormat':%s},'tuningConfig':{%s}}}"""
            .formatted(schema, format, tuning));
  }

  public static String json(String text) {
    return text.replace('\'', '"').replace('`', '\'');
  }

  public static Pipeline pipeline(String format, String schema) {
    return pipeline(format, schema, "");
  }

  public static Pipeline pipeline(String format, String schema, String tuning) {
    return CompiledSpec.read(spec(format, schema, tuning), Path.of("")).pipeline();
  }

  public static Ingested file(Pipeline pipeline, String text) {
    return file(pipeline, text.getBytes(UTF_8));
  }

  public static Ingested file(Pipeline pipeline, byte[] bytes) {
    try (TextChunks reader =
        new TextChunks(pipeline, new ByteArrayInputStream(bytes), Chunk.Place.START)) {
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
      all = all.plus(ingester.ingest("line", 0, chunk, all::addRows), chunk.bytes());
    }
    return all;
  }

  public static Ingested records(Pipeline pipeline, String... records) {
    return records(
        pipeline, Stream.of(records).map(record -> record.getBytes(UTF_8)).toList(), List.of());
  }

  /** The envelopes may be left out. */
  public static Ingested records(Pipeline pipeline, List<byte[]> values, List<Envelope> envelopes) {
    PolledRecords poll = poll(values, envelopes);
    Ingested all = empty();
    return all.plus(new Ingester(pipeline).ingest(poll, all::addRows), poll.bytes());
  }

  public static PolledRecords poll(List<byte[]> values, List<Envelope> envelopes) {
    int[] starts =
        IntStream.concat(IntStream.of(0), values.stream().mapToInt(value -> value.length))
            .toArray();
    Arrays.parallelPrefix(starts, Integer::sum);
    return new Poll(Bytes.concat(values.toArray(byte[][]::new)), starts, envelopes);
  }

  private record Poll(byte[] bytes, int[] starts, List<Envelope> envelopes)
      implements PolledRecords {
    @Override
    public int count() {
      return starts.length - 1;
    }

    @Override
    public int start(int record) {
      return starts[record];
    }

    @Override
    public long offset(int record) {
      return record;
    }

    @Override
    public String origin(int record) {
      return "byte:" + starts[record];
    }

    @Override
    public Envelope envelope(int record) {
      return envelopes.isEmpty() ? null : envelopes.get(record);
    }
  }

  private static Ingested empty() {
    return new Ingested(
        new ArrayList<>(), 0, 0, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
  }

  private Ingested plus(Outcome outcome, byte[] input) {
    for (Outcome.Rejection each : outcome.rejections()) {
      rejects.add(each.provenance().origin() + " " + each.cause().reason());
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
