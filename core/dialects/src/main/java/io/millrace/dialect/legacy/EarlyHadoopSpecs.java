package io.millrace.dialect.legacy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.spec.SpecNode;
import java.util.stream.Stream;

/** Converts the {@code config} of a Hadoop task from before Druid had a {@code dataSchema}. */
final class EarlyHadoopSpecs {
  private EarlyHadoopSpecs() {}

  static ObjectNode convert(SpecNode config) {
    ObjectNode spec = config.newObject();
    ObjectNode schema = spec.putObject("dataSchema");
    config.require("dataSource");
    config.move("dataSource", schema, "dataSource");

    SpecNode data = config.require("dataSpec");
    ObjectNode parseSpec = data.object();
    ObjectNode dimensions = parseSpec.putObject("dimensionsSpec");
    Stream.of("dimensions", "dimensionExclusions", "spatialDimensions")
        .forEach(key -> data.move(key, dimensions, key));
    ObjectNode time = parseSpec.putObject("timestampSpec");
    config.move("timestampColumn", time, "column");
    config.move("timestampFormat", time, "format");
    config.move("timestampSpec", parseSpec, "timestampSpec");
    schema
        .putObject("parser")
        .put("type", "string")
        .set("parseSpec", config.take("dataSpec").json());

    SpecNode granularity = config.require("granularitySpec");
    SpecNode rollup = config.require("rollupSpec");
    granularity.move("gran", granularity.object(), "segmentGranularity");
    rollup.move("rollupGranularity", granularity.object(), "queryGranularity");
    rollup.move("aggs", schema, "metricsSpec");
    config.take("rollupSpec");
    config.move("granularitySpec", schema, "granularitySpec");
    matchCase(schema.path("metricsSpec"), parseSpec.path("columns"));

    config.require("pathSpec");
    config.move("pathSpec", spec.putObject("ioConfig").put("type", "hadoop"), "inputSpec");
    // What is left is all tuning.
    spec.set("tuningConfig", config.json());
    return spec;
  }

  /** Druid then took no notice of letter case in names. */
  private static void matchCase(JsonNode aggregators, JsonNode columns) {
    for (JsonNode aggregator : aggregators) {
      columns
          .valueStream()
          .filter(column -> column.asText().equalsIgnoreCase(aggregator.path("fieldName").asText()))
          .forEach(column -> ((ObjectNode) aggregator).put("fieldName", column.asText()));
    }
  }
}
