package io.millrace.dialect.legacy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Schema;
import io.millrace.spec.SpecNode;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Converts firehoses and Hadoop's input specs to today's {@code ioConfig}. */
final class Firehoses {
  private static final Pattern PLAIN_TOPIC = Pattern.compile("[a-zA-Z0-9_-]+");

  private final SpecNode spec;
  private final SpecNode io;

  private Firehoses(SpecNode spec, SpecNode io) {
    this.spec = spec;
    this.io = io;
  }

  /** Returns the type of task or supervisor that the spec now is. */
  static String convert(SpecNode spec, SpecNode io, String era) {
    Firehoses converter = new Firehoses(spec, io);
    if (era.equals("index_hadoop") || era.equals("hadoop")) {
      io.require("inputSpec");
      io.object().set("inputSource", hadoopInput(io.take("inputSpec")));
      converter.hadoopTuning();
      return "index_parallel";
    }
    if (!io.optional("firehose").isPresent()) {
      return era;
    }
    io.take("plumber");
    String type = converter.firehose(io.take("firehose"));
    if (!type.equals("index_parallel")) {
      converter.window();
    }
    return type;
  }

  private String firehose(SpecNode firehose) {
    SpecNode type = firehose.require("type");
    switch (type.text()) {
      case "timed" -> {
        firehose.get("shutoffTime").warn("has no effect: a stream runs until it is suspended");
        return firehose(firehose.require("delegate"));
      }
      case "clipped" -> {
        keepOnly(firehose.require("interval"));
        return firehose(firehose.require("delegate"));
      }
      case "kafka-0.8" -> {
        kafka(firehose);
        return "kafka";
      }
      case "receiver" -> {
        Stream.of("serviceName", "idWindow").forEach(key -> firehose.move(key, io.object(), key));
        return "push";
      }
      case "rabbitmq" -> {
        Stream.of("connection", "config", "idWindow")
            .forEach(key -> firehose.move(key, io.object(), key));
        return "rabbitmq";
      }
      default -> {
        io.object().set("inputSource", inputSource(firehose));
        return "index_parallel";
      }
    }
  }

  private static ObjectNode inputSource(SpecNode firehose) {
    ObjectNode source = firehose.object();
    source.remove(
        List.of(
            "parser",
            "maxCacheCapacityBytes",
            "maxFetchCapacityBytes",
            "prefetchTriggerBytes",
            "fetchTimeout",
            "maxFetchRetry"));
    switch (firehose.require("type").text()) {
      case "static-s3" -> source.put("type", "s3");
      case "ingestSegment" -> source.put("type", "druid");
      case "combining" -> firehose.require("delegates").elements().forEach(Firehoses::inputSource);
      default -> {} // The others have the keys of the input source of the same name.
    }
    return source;
  }

  private void kafka(SpecNode firehose) {
    JsonNode pattern = firehose.json().path("feedPattern");
    if (pattern.isTextual()) {
      io.object()
          .set(PLAIN_TOPIC.matcher(pattern.asText()).matches() ? "topic" : "topicPattern", pattern);
    } else {
      io.object().set("topic", firehose.require("feed").json());
    }
    SpecNode properties = firehose.optional("consumerProps");
    SpecNode reset = properties.optional("auto.offset.reset");
    io.object()
        .put(
            "useEarliestOffset",
            switch (reset.text("largest")) {
              case "smallest", "earliest" -> true;
              case "largest", "latest" -> false;
              default -> throw reset.refusal("expected smallest or largest");
            });
    if (properties.keys().stream().anyMatch(key -> !key.equals("auto.offset.reset"))) {
      properties.warn(
          "only auto.offset.reset has an effect: the topic is read from the fleet's own cluster, which keeps the offsets");
    }
  }

  /** A realtime node took events within its window of the clock, unless it had another policy. */
  private void window() {
    SpecNode tuning = spec.get("tuningConfig");
    String policy = tuning.optional("rejectionPolicy").get("type").text("serverTime");
    if (policy.equals("serverTime") && tuning.optional("windowPeriod").isPresent()) {
      JsonNode period = tuning.take("windowPeriod").json();
      tuning.take("rejectionPolicy");
      io.object().set("lateMessageRejectionPeriod", period);
      io.object().set("earlyMessageRejectionPeriod", period);
    }
  }

  private void keepOnly(SpecNode interval) {
    ObjectNode transforms = spec.require("dataSchema").objectAt("transformSpec");
    JsonNode earlier = transforms.path("filter");
    ArrayNode all = transforms.putObject("filter").put("type", "and").putArray("fields");
    all.addObject()
        .put("type", "interval")
        .put("dimension", Schema.TIME_NAME)
        .putArray("intervals")
        .add(interval.json());
    if (earlier.isObject()) {
      all.add(earlier);
    }
  }

  private static ObjectNode hadoopInput(SpecNode input) {
    SpecNode type = input.require("type");
    ObjectNode source = input.object();
    switch (type.text()) {
      case "static" -> source.put("type", "hdfs").remove("inputFormat");
      case "dataSource" -> {
        SpecNode segments = input.require("ingestionSpec");
        List<SpecNode> intervals = segments.take("intervals").elements();
        if (intervals.size() > 1) {
          throw segments.refusal("give one interval");
        }
        intervals.forEach(interval -> segments.object().set("interval", interval.json()));
        return segments.object().put("type", "druid");
      }
      case "multi" ->
          source
              .put("type", "combining")
              .putArray("delegates")
              .addAll(
                  input.take("children").elements().stream().map(Firehoses::hadoopInput).toList());
      default -> throw type.unsupported("inputSpec", "static, dataSource or multi");
    }
    return source;
  }

  /** A Hadoop task always rolled up perfectly, by hash unless it said otherwise. */
  private void hadoopTuning() {
    Stream.of("metadataUpdateSpec", "segmentOutputPath")
        .filter(io.json()::has)
        .forEach(
            key ->
                io.take(key)
                    .warn("has no effect: the fleet's own deep storage and catalog are used"));
    spec.objectAt("tuningConfig").put("forceGuaranteedRollup", true);
    SpecNode tuning = spec.get("tuningConfig");
    if (!tuning.take("ignoreInvalidRows").flag(true) && !tuning.json().has("maxParseExceptions")) {
      tuning.object().put("maxParseExceptions", 0);
    }
    SpecNode partitions = tuning.get("partitionsSpec");
    if (partitions.isPresent()) {
      String type = partitions.get("type").text("hashed");
      partitions
          .object()
          .put(
              "type",
              Map.of("random", "hashed", "dimension", "single_dim").getOrDefault(type, type));
    }
  }
}
