package io.millrace.spec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.CharMatcher;
import io.millrace.druid.Expression;
import io.millrace.druid.Filter;
import io.millrace.format.JsonErrors;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import io.millrace.pipeline.Transforms;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A Druid ingestion spec, compiled, with what was noticed on the way.
 *
 * @param redacted JSON that compiles to the same pipeline, and holds no secret
 */
public record DruidSpec(
    Pipeline pipeline, boolean suspended, String redacted, List<String> warnings) {
  public static final int MAX_BYTES = 2 << 20;

  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /** Compiles a spec, or throws {@link SpecException}. Relative paths start at {@code base}. */
  public static DruidSpec read(String text, Path base) {
    List<String> warnings = new ArrayList<>();
    SpecNode root = new SpecNode(parse(text), "$", warnings);
    SpecNode spec = root.get("spec").isPresent() ? root.get("spec") : root;
    root.accept("id", "context", "resource");
    spec.accept("context");
    boolean suspended = root.get("suspended").flag(false);
    SpecNode schema = spec.require("dataSchema");
    SpecNode io = spec.require("ioConfig");
    schema.refuseIfSet("parser", "is not supported; use timestampSpec and inputFormat");
    boolean stream = isStream(root.get("type"), io.get("type"));

    String datasource = datasource(schema);
    TimeField time = TimeSpecs.timeField(schema.require("timestampSpec"));
    SpecNode granularity = schema.get("granularitySpec");
    Pipeline pipeline =
        new Pipeline(
            datasource,
            stream ? SourceSpecs.topic(io) : SourceSpecs.batch(io, base),
            FormatSpecs.read(io.require("inputFormat")),
            time,
            transforms(schema.get("transformSpec")),
            ColumnSpecs.read(schema, time, granularity.get("rollup").flag(true)),
            TimeSpecs.buckets(granularity, stream),
            TuningSpecs.read(spec.get("tuningConfig"), io, stream));
    root.checkUnknownKeys();
    return new DruidSpec(pipeline, suspended, redact(root.json()), List.copyOf(warnings));
  }

  /** Only credentials could be among the consumer properties, and Millrace uses none of them. */
  private static String redact(JsonNode spec) {
    JsonNode copy = spec.deepCopy();
    for (JsonNode properties : copy.findValues("consumerProperties")) {
      if (properties instanceof ObjectNode object) {
        object.retain("bootstrap.servers");
      }
    }
    return copy.toString();
  }

  private static JsonNode parse(String text) {
    if (text.length() > MAX_BYTES) {
      throw new SpecException("$", "a spec may be at most " + (MAX_BYTES >> 20) + " MiB");
    }
    try {
      return MAPPER.readTree(text.getBytes(UTF_8));
    } catch (JsonProcessingException e) {
      JsonLocation at = requireNonNullElse(e.getLocation(), JsonLocation.NA);
      throw new SpecException(
          "line " + at.getLineNr() + ", column " + at.getColumnNr(),
          // Jackson quotes a word that it cannot read, which may be a password without its quotes.
          "not JSON: " + JsonErrors.describe(e).replaceFirst("token '.*", "word"));
    } catch (IOException e) {
      throw new SpecException("$", "not JSON: " + e.getMessage());
    }
  }

  private static boolean isStream(SpecNode outerType, SpecNode ioType) {
    SpecNode type = outerType.isPresent() ? outerType : ioType;
    return switch (type.text("index_parallel")) {
      case "kafka" -> true;
      case "index_parallel", "index" -> false;
      default ->
          throw type.refusal(
              "\"" + type.text() + "\" is not supported; use kafka, index_parallel or index");
    };
  }

  /** Druid's own rules for a name, which also keep it inside its folder in deep storage. */
  private static String datasource(SpecNode schema) {
    SpecNode node =
        schema.json().has("datasource") ? schema.get("datasource") : schema.require("dataSource");
    String name = node.text();
    if (name.isBlank()
        || name.startsWith(".")
        || name.getBytes(UTF_8).length > 200
        || CharMatcher.anyOf("/\\").or(CharMatcher.javaIsoControl()).matchesAnyOf(name)) {
      throw node.refusal(
          "a name has 1 to 200 bytes, no slash or control character, and no dot at its start");
    }
    return name;
  }

  private static Transforms transforms(SpecNode spec) {
    Map<String, Expression> expressions = new LinkedHashMap<>();
    for (SpecNode transform : spec.get("transforms").elements()) {
      SpecNode type = transform.get("type");
      if (!type.text("expression").equals("expression")) {
        throw type.refusal("unknown transform \"" + type.text() + "\"; use expression");
      }
      SpecNode name = transform.require("name");
      Expression expression = transform.require("expression").parse(Expression::parse);
      if (expressions.put(name.text(), expression) != null) {
        throw name.refusal("two transforms are named \"" + name.text() + "\"");
      }
    }
    SpecNode filter = spec.get("filter");
    return new Transforms(
        expressions, filter.isPresent() ? filter.convert(() -> Filter.parse(filter.json())) : null);
  }
}
