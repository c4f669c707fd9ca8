package io.millrace.dialect;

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
import io.millrace.columns.Interval;
import io.millrace.columns.SegmentIds;
import io.millrace.dialect.addax.AddaxJob;
import io.millrace.dialect.addax.AddaxVariables;
import io.millrace.dialect.druid.ColumnSpecs;
import io.millrace.dialect.druid.FormatSpecs;
import io.millrace.dialect.druid.SinkSpecs;
import io.millrace.dialect.druid.SourceSpecs;
import io.millrace.dialect.druid.TimeSpecs;
import io.millrace.dialect.druid.TuningSpecs;
import io.millrace.dialect.legacy.LegacySpecConverter;
import io.millrace.dialect.lily.LilySpec;
import io.millrace.druid.expression.Expression;
import io.millrace.druid.time.Granularity;
import io.millrace.format.json.JsonErrors;
import io.millrace.format.morphline.MorphlineSpecs;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.pipeline.TimeBuckets;
import io.millrace.pipeline.TimeField;
import io.millrace.pipeline.Transforms;
import io.millrace.pipeline.Tuning;
import io.millrace.plugin.Plugins;
import io.millrace.spec.Redaction;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecContext;
import io.millrace.spec.SpecException;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A Druid ingestion spec of any era, or one of another dialect, compiled, with what was noticed on
 * the way.
 *
 * @param json the spec in today's form, with the secrets that it needs
 */
public record CompiledSpec(
    Pipeline pipeline,
    boolean suspended,
    JsonNode json,
    List<RequiredAccess> needs,
    List<String> warnings) {
  public static final int MAX_BYTES = 2 << 20;

  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  /**
   * Compiles each spec of a file, or throws {@link SpecException}. Relative paths start at {@code
   * base}.
   */
  public static List<CompiledSpec> readAll(String text, Path base, Plugins plugins) {
    return readAll(text, base, plugins, false);
  }

  private static List<CompiledSpec> readAll(
      String text, Path base, Plugins plugins, boolean stored) {
    JsonNode file = parse(text);
    if (file.has("job")) {
      return List.of(AddaxJob.compile(file, base, new SpecContext(plugins, stored)));
    }
    List<CompiledSpec> specs =
        LegacySpecConverter.convert(file, plugins, stored).stream()
            .map(each -> compile(each.json(), each.remarks(), base))
            .toList();
    requireOneStreamEach(specs);
    return specs;
  }

  /** Throws {@link SpecException} if two of the specs are streams of the same datasource. */
  public static void requireOneStreamEach(List<CompiledSpec> specs) {
    Set<String> streamed = new HashSet<>();
    for (CompiledSpec spec : specs) {
      if (spec.isStream() && !streamed.add(spec.pipeline.datasource())) {
        throw new SpecException(
            "$",
            "a datasource can have only one stream, and two are given for "
                + spec.pipeline.datasource());
      }
    }
  }

  /** The same, for a file that must hold exactly one. */
  public static CompiledSpec read(String text, Path base, Plugins plugins) {
    return only(readAll(text, base, plugins));
  }

  /** The same, with only what is built in. */
  public static CompiledSpec read(String text, Path base) {
    return read(text, base, Plugins.BUILT_IN);
  }

  private static CompiledSpec only(List<CompiledSpec> specs) {
    if (specs.size() > 1) {
      throw new SpecException("$", "expected one spec, found " + specs.size());
    }
    return specs.get(0);
  }

  /** Compiles a spec that a fleet has stored. A key that was ignored then still is. */
  public static CompiledSpec readStored(String text, Path base, Plugins plugins) {
    return only(readAll(text, base, plugins, true));
  }

  /** The pipeline of such a spec. */
  public static Pipeline stored(String text, Path base, Plugins plugins) {
    return readStored(text, base, plugins).pipeline;
  }

  public boolean isStream() {
    return pipeline.source() instanceof Source.Endless;
  }

  @Override
  public String toString() {
    return Redaction.of(json).toString();
  }

  private static CompiledSpec compile(ObjectNode json, SpecContext remarks, Path base) {
    SpecNode root = new SpecNode(json, "$", remarks);
    SpecNode spec = root.get("spec");
    root.accept("$schema", "id", "context", "resource", "groupId", "dataSource");
    // Druid repeats the parts of a supervisor beside its spec when it shows one.
    root.accept("dataSchema", "ioConfig", "tuningConfig");
    spec.accept("context", "type");
    boolean suspended = root.get("suspended").flag(false);
    SpecNode schema = spec.require("dataSchema");
    SpecNode io = spec.require("ioConfig");
    io.accept("type");
    String datasource = datasource(schema);
    Source source =
        new SourceSpecs(base)
            .read(root.get("type").isPresent() ? root.get("type") : io.get("type"), io);
    remarks.sourceRead = true;
    MorphlineSpec morphline = MorphlineSpecs.read(schema.get("transformSpec"), io, base);
    Sink sink = io.get("sink").isPresent() ? SinkSpecs.read(io.get("sink"), morphline, base) : null;
    if (morphline != null && morphline.loadsSolr() && !(sink instanceof Sink.Solr)) {
      throw io.get("sink")
          .refusal("the morphline has loadSolr, so this must be {\"type\": \"solr\"}");
    }
    Format format = new FormatSpecs(base).of(source.once(), io);
    Pipeline pipeline = pipeline(datasource, source, format, morphline, sink, spec, io);
    SourceSpecs.warnOfRecounting(pipeline, schema.get("metricsSpec"));
    root.checkUnknownKeys();
    return new CompiledSpec(
        pipeline, suspended, json, List.copyOf(remarks.needs), List.copyOf(remarks.warnings));
  }

  /** Completes a pipeline from the {@code dataSchema} and {@code tuningConfig} of {@code spec}. */
  public static Pipeline pipeline(
      String datasource,
      Source source,
      Format format,
      @Nullable MorphlineSpec morphline,
      @Nullable Sink sink,
      SpecNode spec,
      SpecNode io) {
    SpecNode schema = spec.get("dataSchema");
    boolean stream = source.once() instanceof Source.Endless;
    TimeField time =
        sink != null ? SinkSpecs.NO_TIME : TimeSpecs.timeField(schema.require("timestampSpec"));
    SpecNode granularity = schema.get("granularitySpec");
    Columns columns =
        sink != null
            ? SinkSpecs.columns(schema)
            : ColumnSpecs.read(schema, time, granularity.get("rollup").flag(true));
    TimeBuckets buckets = TimeSpecs.buckets(granularity, stream);
    if (sink == null && !spec.remarks().stored) {
      requireRoomInIds(schema.get("dataSource"), buckets.segments());
    }
    Tuning tuning = TuningSpecs.read(spec.get("tuningConfig"), io, columns, buckets, stream);
    return new Pipeline(
        datasource,
        source,
        format,
        time,
        transforms(schema.get("transformSpec"), morphline),
        columns,
        buckets,
        tuning,
        sink);
  }

  /** The JSON of any spec, or else a {@link SpecException}. */
  public static JsonNode parse(String text) {
    if (text.length() > MAX_BYTES) {
      throw new SpecException("$", "a spec may be at most " + (MAX_BYTES >> 20) + " MiB");
    }
    if (LilySpec.isOne(text)) {
      return LilySpec.convert(text, Map.of());
    }
    String json = AddaxJob.isOne(text) ? AddaxVariables.fill(text, Map.of(), Instant.now()) : text;
    try {
      return MAPPER.readTree(json.getBytes(UTF_8));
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

  /** Druid's own rules for a name, which also keep it inside its folder in deep storage. */
  public static String datasource(SpecNode schema) {
    SpecNode node = schema.require("dataSource");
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

  /** Refuses a name whose segments Druid could not take. The times of eternity are the longest. */
  static void requireRoomInIds(SpecNode name, @Nullable Granularity segments) {
    int room = SegmentIds.roomForName(segments == null ? new Interval(0, 1) : segments.bucket(0));
    if (name.text().getBytes(UTF_8).length > room) {
      throw name.refusal(
          "a name has at most %d bytes at this segmentGranularity, since Druid's segment ids have at most %d"
              .formatted(room, SegmentIds.MAX_BYTES));
    }
  }

  private static Transforms transforms(SpecNode spec, @Nullable MorphlineSpec morphline) {
    Map<String, Expression> expressions = new LinkedHashMap<>();
    for (SpecNode transform : spec.get("transforms").elements()) {
      SpecNode type = transform.get("type");
      if (!type.text("expression").equals("expression")) {
        throw type.refusal("unknown transform \"" + type.text() + "\"; use expression");
      }
      SpecNode name = transform.require("name");
      Expression expression = transform.require("expression").expression();
      if (expressions.put(name.text(), expression) != null) {
        throw name.refusal("two transforms are named \"" + name.text() + "\"");
      }
    }
    SpecNode filter = spec.get("filter");
    return new Transforms(expressions, filter.isPresent() ? filter.filter() : null, morphline);
  }
}
