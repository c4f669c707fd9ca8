package io.millrace.dialect.druid;

import io.millrace.druid.time.Times;
import io.millrace.format.RowsFormat;
import io.millrace.format.hbase.HBaseFormat;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.spec.FormatType;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.time.Duration;

/** Reads where an {@code ioConfig} takes its events from. */
public final class SourceSpecs {
  private SourceSpecs() {}

  public static Source read(SpecNode type, SpecNode io) {
    return switch (type.text("index_parallel")) {
      case "index_parallel", "index" -> batch(io.require("inputSource"));
      case "kafka" -> StreamSpecs.kafka(io);
      case "push" -> StreamSpecs.push(io);
      case "rabbitmq" -> StreamSpecs.rabbit(io);
      case "flume" -> StreamSpecs.flume(io);
      case "hbase" -> replication(io.require("inputSource"));
      case "sql" -> pulls(io);
      default ->
          throw type.unsupported(
              "type", "kafka, push, rabbitmq, flume, hbase, sql, index_parallel or index");
    };
  }

  /** A stored row may stand for many events, and as in Druid a {@code count} takes it for one. */
  public static void warnOfRecounting(Pipeline pipeline, SpecNode metrics) {
    if (pipeline.source().parts().stream().anyMatch(part -> part.datasource() != null)) {
      metrics.elements().stream()
          .filter(metric -> metric.json().path("type").asText().equals("count"))
          .forEach(
              metric ->
                  metric.warn(
                      "counts stored rows, not the events that they stand for; a longSum of the old count keeps those"));
    }
  }

  static Format format(Source source, SpecNode io) {
    return switch (source.content()) {
      case BYTES -> FormatType.readAny(io.require("inputFormat"));
      case CELLS -> HBaseFormat.read(io.get("inputFormat"));
      case ROWS -> {
        io.accept("inputFormat");
        yield new RowsFormat();
      }
    };
  }

  static Source batch(SpecNode source) {
    SpecNode type = source.require("type");
    source.refuseIfSet("systemFields", "is not supported");
    return type.extension(SourceType.class, "input source").read(source);
  }

  private static Source replication(SpecNode source) {
    return new Source.Replication(
        only("hbase", source), "the HBase table " + source.get("table").text());
  }

  private static Source pulls(SpecNode io) {
    SpecNode source = io.require("inputSource");
    Source query = only("sql", source);
    source.require("incremental");
    SpecNode written = io.require("pullPeriod");
    Duration period = written.parse(Times::period);
    if (period.toSeconds() < 1) {
      throw written.refusal("must be at least PT1S");
    }
    return new Source.Pulls(query, period);
  }

  private static Source only(String type, SpecNode source) {
    source.require("type").oneOf(type);
    return source
        .context()
        .plugins
        .find(SourceType.class, type)
        .orElseThrow(() -> source.refusal("this process has no connector for " + type))
        .read(source);
  }
}
