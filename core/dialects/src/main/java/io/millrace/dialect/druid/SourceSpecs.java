package io.millrace.dialect.druid;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads where an {@code ioConfig} takes its events from. */
public record SourceSpecs() {
  private static final CharMatcher GLOB = CharMatcher.anyOf("*?[{");

  public Source read(SpecNode type, SpecNode io) {
    return switch (type.text("index_parallel")) {
      case "index_parallel", "index" -> batch(io.require("inputSource"));
      case "kafka" -> StreamSpecs.kafka(io);
      case "push" -> StreamSpecs.push(io);
      case "rabbitmq" -> StreamSpecs.rabbit(io);
      case "flume" -> StreamSpecs.flume(io);
      case "hbase" -> new Source.Replication(HBaseSpecs.scan(io.require("inputSource")));
      case "sql" -> SqlSpecs.pulls(io);
      default ->
          throw type.unsupported(
              "type", "kafka, push, rabbitmq, flume, hbase, sql, index_parallel or index");
    };
  }

  /** A stored row may stand for many events, and as in Druid a {@code count} takes it for one. */
  public static void warnOfRecounting(Pipeline pipeline, SpecNode metrics) {
    if (pipeline.source().parts().stream().anyMatch(Source.Segments.class::isInstance)) {
      metrics.elements().stream()
          .filter(metric -> metric.json().path("type").asText().equals("count"))
          .forEach(
              metric ->
                  metric.warn(
                      "counts stored rows, not the events that they stand for; a longSum of the old count keeps those"));
    }
  }

  private Source batch(SpecNode source) {
    SpecNode type = source.require("type");
    source.refuseIfSet("systemFields", "is not supported");
    return switch (type.text()) {
      case "local" -> localFiles(source);
      case "inline" -> new Source.Inline(source.require("data").text());
      case "http" ->
          new Source.Http(
              source.require("uris").elements().stream().map(ExternalResources::http).toList(),
              ExternalResources.login(
                  source, "httpAuthenticationUsername", "httpAuthenticationPassword"),
              ExternalResources.secrets(source.get("requestHeaders")));
      case "s3" -> S3Specs.read(source);
      case "hdfs" -> hadoopPaths(source.require("paths"));
      case "druid" -> segments(source);
      case "sql" -> SqlSpecs.read(source);
      case "hbase" -> HBaseSpecs.scan(source);
      case "kudu" -> KuduSpecs.scan(source, 1);
      case "combining" ->
          combined(source.require("delegates").elements().stream().map(this::delegate));
      default ->
          throw type.unsupported(
              "input source",
              "local, inline, http, s3, hdfs, sql, hbase, kudu, druid or combining");
    };
  }

  private Source delegate(SpecNode source) {
    source.refuseIfSet("incremental", "an incremental query cannot be combined with other input");
    return batch(source);
  }

  private Source localFiles(SpecNode source) {
    List<Path> files =
        source.get("files").elements().stream().map(file -> ExternalResources.file(file)).toList();
    SpecNode baseDir = files.isEmpty() ? source.require("baseDir") : source.get("baseDir");
    SpecNode filter = baseDir.isPresent() ? source.require("filter") : source.get("filter");
    return new Source.LocalFiles(
        baseDir.isPresent() ? ExternalResources.file(baseDir) : null, filter.text("*"), files);
  }

  public Source hadoopPaths(SpecNode paths) {
    // A comma inside braces is part of a glob.
    return combined(
        (paths.json().isArray() ? paths.elements() : List.of(paths))
            .stream()
                .flatMap(
                    node ->
                        Splitter.onPattern(",(?![^{]*})")
                            .trimResults()
                            .omitEmptyStrings()
                            .splitToStream(node.text())
                            .map(path -> hadoopPath(node, path))));
  }

  private Source hadoopPath(SpecNode node, String path) {
    if (path.matches("s3[an]?://.*")) {
      return S3Specs.hadoopPath(node, path);
    }
    if (path.startsWith("hdfs://")) {
      return new Source.Hdfs(ExternalResources.hdfs(node, path));
    }
    if (path.matches("(?!file:)[a-z0-9]+://.*")) {
      throw node.refusal(
          StringUtils.substringBefore(path, ":")
              + " paths are not supported; use local, hdfs or s3 ones");
    }
    String local = path.replaceFirst("^file:(//)?", "");
    int glob = GLOB.indexIn(local);
    int rootEnd = glob < 0 ? local.length() : local.lastIndexOf('/', glob) + 1;
    return new Source.LocalGlob(
        ExternalResources.file(node, local.substring(0, rootEnd)), local.substring(rootEnd));
  }

  private static Source segments(SpecNode source) {
    source.refuseIfSet("segments", "is not supported; give an interval");
    source.accept("dimensions", "metrics");
    SpecNode filter = source.get("filter");
    return new Source.Segments(
        source.require("dataSource").text(),
        source.require("interval").parse(Times::interval),
        filter.isPresent() ? filter.filter() : null);
  }

  private static Source combined(Stream<Source> sources) {
    List<Source> parts = sources.flatMap(source -> source.parts().stream()).toList();
    return parts.size() == 1 ? parts.get(0) : new Source.Combined(parts);
  }
}
