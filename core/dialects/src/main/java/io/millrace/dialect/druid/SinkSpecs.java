package io.millrace.dialect.druid;

import io.millrace.columns.Dimension;
import io.millrace.columns.ValueType;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.TimeField;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads {@code ioConfig.sink}, and the {@code dataSchema} of a pipeline that has one. */
public final class SinkSpecs {
  /** No field has this name, and the rows of a sink need no time. */
  public static final TimeField NO_TIME = new TimeField("\0", "millis", 0L);

  private SinkSpecs() {}

  /** A morphline with no commands has not been read yet, or has a fault that compiling names. */
  public static Sink read(SpecNode sink, @Nullable MorphlineSpec morphline) {
    SpecNode type = sink.require("type");
    return switch (type.text()) {
      case "solr" ->
          solr(
              sink, morphline != null && (morphline.loadsSolr() || morphline.commands().isEmpty()));
      case "hbase" ->
          new Sink.HBase(
              HBaseSpecs.cluster(sink),
              sink.require("table").text(),
              sink.get("keyField").text("id"),
              sink.get("family").parseIfPresent(Function.identity()));
      case "hdfs" ->
          new Sink.Folder(
              ExternalResources.hdfs(sink.require("path"), sink.require("path").text()));
      case "local" ->
          new Sink.Folder(ExternalResources.folderToWrite(sink.require("path")).toUri());
      case "sql" ->
          new Sink.Sql(
              SqlSpecs.database(sink.require("database")),
              sink.require("table").text(),
              sink.get("keyColumns").texts(),
              !sink.get("keyColumns").texts().isEmpty(),
              List.of(),
              List.of());
      case "kudu" -> KuduSpecs.sink(sink);
      default -> throw type.unsupported("sink", "solr, hbase, kudu, hdfs, local or sql");
    };
  }

  /** The listed dimensions choose the fields. With none, a row has them all. */
  public static Columns columns(SpecNode schema) {
    for (String key : List.of("timestampSpec", "metricsSpec", "granularitySpec")) {
      if (schema.get(key).isPresent()) {
        schema.get(key).warn("has no effect: rows go to the sink as they are");
      }
    }
    SpecNode spec = schema.get("dimensionsSpec");
    List<Columns.DimensionRule> fields =
        spec.get("dimensions").elements().stream()
            .map(each -> each.isObject() ? each.require("name").text() : each.text())
            .distinct()
            .map(
                name ->
                    new Columns.DimensionRule(
                        new Dimension(name, ValueType.NESTED, false),
                        Columns.ListHandling.ARRAY,
                        List.of()))
            .toList();
    Set<String> excluded = new HashSet<>(spec.get("dimensionExclusions").texts());
    excluded.add(NO_TIME.name());
    return new Columns(
        fields, fields.isEmpty() ? new Columns.Discovery(excluded, true) : null, List.of(), false);
  }

  private static Sink solr(SpecNode sink, boolean mayBeInMorphline) {
    SpecNode zookeeper = sink.get("zkHost");
    SpecNode url = sink.get("solrUrl");
    SpecNode collection =
        zookeeper.isPresent() ? sink.require("collection") : sink.get("collection");
    int batch = (int) sink.setting("batchSize").number(1_000, 1, 100_000);
    if (!zookeeper.isPresent() && !url.isPresent()) {
      if (!mayBeInMorphline) {
        throw sink.refusal("needs solrUrl, or zkHost and collection");
      }
      return new Sink.Solr(null);
    }
    return new Sink.Solr(
        new SolrLocator(
            collection.parseIfPresent(Function.identity()),
            zookeeper.isPresent() ? ExternalResources.zookeeper(zookeeper) : null,
            url.isPresent() ? ExternalResources.http(url).toString() : null,
            batch));
  }
}
