package io.millrace.fleet.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.chunk.Chunk;
import io.millrace.columns.Concatenation;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.protocol.Deadline;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.Message;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.ingest.Ingester;
import io.millrace.pipeline.Pipeline;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Specs, events and blocks of one simple shape, for the tests of stages. */
public final class Readings {
  public static final Duration PERIOD = Duration.ofSeconds(30);
  public static final long HOUR = Duration.ofHours(1).toMillis();
  public static final String LOCAL =
      "'inputSource':{'type':'local','files':['/data/readings.json']}";
  public static final String KAFKA =
      "'topic':'readings','consumerProperties':{'bootstrap.servers':'127.0.0.1:9092'}";
  public static final String JSON = "'inputFormat':{'type':'json'}";

  private Readings() {}

  /** Rows are by minute and site, and segments by hour. Single quotes stand for double ones. */
  public static String spec(String type, String io, boolean rollup) {
    return """
        {'type':'%s','spec':{
          'dataSchema':{
            'dataSource':'readings',
            'timestampSpec':{'column':'ts','format':'millis'},
            'dimensionsSpec':{'dimensions':['site']},
            'metricsSpec':[{'type':'longSum','name':'litres','fieldName':'litres'}],
            'granularitySpec':{'segmentGranularity':'hour','queryGranularity':'minute','rollup':%b}},
          'ioConfig':{%s}}}"""
        .formatted(type, rollup, io)
        .replace('\'', '"');
  }

  public static Pipeline pipeline(String type, String io, boolean rollup) {
    return CompiledSpec.read(spec(type, io, rollup), Path.of("/")).pipeline();
  }

  public static Pipeline job(boolean rollup) {
    return pipeline("index_parallel", LOCAL + "," + JSON, rollup);
  }

  public static String event(long time, String site, long litres) {
    return "{\"ts\":%d,\"site\":\"%s\",\"litres\":%d}".formatted(time, site, litres);
  }

  /** One event in each of some hours. */
  public static String[] hours(int count) {
    return IntStream.range(0, count)
        .mapToObj(hour -> event(hour * HOUR, "weir", 1))
        .toArray(String[]::new);
  }

  public static byte[] lines(String... events) {
    return (String.join("\n", events) + "\n").getBytes(UTF_8);
  }

  /** What a parser sends on: a block for each hour. */
  public static List<Frame> blocks(PipelineId id, Deadline deadline, String... events) {
    Pipeline pipeline = job(true);
    BlockContext context = BlockContext.of(id, pipeline, PERIOD);
    List<Frame> frames = new ArrayList<>();
    var unused =
        new Ingester(pipeline)
            .ingest(
                "readings.json",
                0,
                new Chunk(Chunk.Place.START, lines(events)),
                (interval, rows) ->
                    frames.add(
                        new Frame(
                            new Message.Run(
                                context,
                                interval,
                                rows.count(),
                                rows.schema().columnCount(),
                                rows.events(),
                                deadline),
                            ByteBuffer.wrap(EncodedBlock.encode(rows)))));
    return frames;
  }

  /** One block for all the hours of some events, which are in order of time. */
  public static Frame uncut(PipelineId id, Deadline deadline, String... events) {
    List<Frame> hours = blocks(id, deadline, events);
    Message.Run first = (Message.Run) hours.get(0).message();
    Rows rows =
        new Concatenation(hours.stream().map(hour -> EncodedBlock.wrap(hour.payload())).toList());
    BlockContext context =
        first.flow().toBeSplitBy(job(true).segments().buckets().segments().json());
    return new Frame(
        new Message.Run(
            context, Interval.ETERNITY, rows.count(), first.columns(), rows.events(), deadline),
        ByteBuffer.wrap(EncodedBlock.encode(rows)));
  }

  /** The litres of each row of a block. */
  public static long[] litres(Frame block) {
    Rows rows = EncodedBlock.wrap(ByteBuffer.wrap(block.payloadBytes()));
    return ((NumberColumn) rows.column(Schema.FIRST_DIMENSION + 1)).values();
  }
}
