package io.millrace.dialect.legacy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.spec.SpecContext;
import io.millrace.spec.SpecException;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rewrites a spec file of any era as specs in today's form. Values are moved, never copied. */
public final class LegacySpecConverter {
  private LegacySpecConverter() {}

  /** The root of each spec, whose context has what was noticed in converting it. */
  public static List<SpecNode> convert(JsonNode file, Supplier<SpecContext> contexts) {
    List<SpecNode> specs = new ArrayList<>();
    JsonNode listed = file.isArray() ? file : file.path("dataSources");
    if (!listed.isContainerNode()) {
      SpecContext context = contexts.get();
      context.remember(file, "$");
      return List.of(task(new SpecNode(file, "$", context)));
    }
    List<String> names = listed.propertyStream().map(Map.Entry::getKey).toList();
    for (int i = 0; i < listed.size(); i++) {
      JsonNode each = listed.isArray() ? listed.get(i) : listed.get(names.get(i));
      String path =
          (file.isArray() ? "$" : "$.dataSources")
              + (listed.isArray() ? "[" + i + "]" : "." + names.get(i));
      SpecContext context = contexts.get();
      context.remember(each, path);
      SpecNode node = new SpecNode(each, path, context);
      if (!file.isArray()) {
        tranquility(node, file.path("properties"), listed.isArray() ? null : names.get(i));
      }
      specs.add(task(node));
    }
    if (specs.isEmpty()) {
      throw new SpecException("$", "the list holds no spec");
    }
    return specs;
  }

  /** Leaves a realtime spec, which reads a topic if the properties name one. */
  private static void tranquility(SpecNode datasource, JsonNode shared, @Nullable String name) {
    ObjectNode spec = datasource.require("spec").object();
    JsonNode own = datasource.take("properties").json();
    if (name != null
        && spec.path("dataSchema") instanceof ObjectNode schema
        && !schema.has("dataSource")) {
      schema.put("dataSource", name);
    }
    Function<String, JsonNode> property = key -> own.has(key) ? own.get(key) : shared.path(key);
    ObjectNode firehose =
        spec.putObject("ioConfig")
            .put("type", "realtime")
            .putObject("firehose")
            .put("type", "receiver");
    if (property.apply("topicPattern").isTextual()) {
      firehose.put("type", "kafka-0.8").set("feedPattern", property.apply("topicPattern"));
      firehose
          .putObject("consumerProps")
          .put("auto.offset.reset", property.apply("kafka.auto.offset.reset").asText("largest"));
    }
    datasource.warn(
        "of Tranquility's properties, only topicPattern and kafka.auto.offset.reset have an effect: there are no tasks and no ZooKeeper");
  }

  private static SpecNode task(SpecNode root) {
    ObjectNode json = root.object();
    if (json.has("config") && !json.has("spec")) {
      json.set("spec", EarlyHadoopSpecs.convert(root.take("config")));
    } else if (!root.optional("spec").isPresent()) {
      ObjectNode spec = root.newObject();
      for (String part : List.of("dataSchema", "ioConfig", "tuningConfig")) {
        root.move(part, spec, part);
      }
      json.set("spec", spec);
    }
    SpecNode spec = root.get("spec");
    SpecNode schema = spec.require("dataSchema");
    if (schema.json().has("datasource")) {
      schema.move("datasource", schema.object(), "dataSource");
    }
    boolean old = schema.optional("parser").isPresent();
    if (old && !spec.optional("ioConfig").isPresent()) {
      spec.warn("has no ioConfig, so its events are posted to the API, or given as files");
      spec.object().putObject("ioConfig").putObject("firehose").put("type", "receiver");
    }
    SpecNode io = spec.require("ioConfig");
    Placeholders.refuseIn(io.json(), root.context());
    String era = root.get("type").text(io.get("type").text("index_parallel"));
    String type = Firehoses.convert(spec, io, era);
    if (old) {
      ParserSpecs.convert(schema, io);
    }
    if (!type.equals(era)) {
      retype(root, spec, type);
    }
    return new SpecNode(json, "$", root.context());
  }

  private static void retype(SpecNode root, SpecNode spec, String type) {
    Stream.of("hadoopCoordinates", "hadoopDependencyCoordinates", "classpathPrefix")
        .forEach(root::take);
    root.object().put("type", type);
    spec.get("ioConfig").object().put("type", type);
    if (spec.get("tuningConfig").isPresent()) {
      spec.get("tuningConfig").object().put("type", type);
    }
  }
}
