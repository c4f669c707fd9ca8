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
import io.millrace.dialect.addax.AddaxJob;
import io.millrace.dialect.addax.AddaxVariables;
import io.millrace.dialect.druid.PipelineSpecs;
import io.millrace.dialect.legacy.LegacySpecConverter;
import io.millrace.dialect.lily.LilySpec;
import io.millrace.format.json.JsonErrors;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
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
import java.util.List;
import java.util.Map;
import java.util.Set;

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
      SpecNode root = new SpecNode(file, "$", new SpecContext(base, plugins, stored));
      return List.of(of(root, false, AddaxJob.read(root)));
    }
    List<CompiledSpec> specs =
        LegacySpecConverter.convert(file, () -> new SpecContext(base, plugins, stored)).stream()
            .map(root -> of(root, root.get("suspended").flag(false), PipelineSpecs.read(root)))
            .toList();
    requireOneStreamEach(specs);
    return specs;
  }

  /** Throws {@link SpecException} if two of the specs are streams of the same datasource. */
  public static void requireOneStreamEach(List<CompiledSpec> specs) {
    Set<String> streamed = new HashSet<>();
    for (CompiledSpec spec : specs) {
      if (spec.isStream() && !streamed.add(spec.pipeline.datasource())) {
        throw secondStream("two are given for " + spec.pipeline.datasource());
      }
    }
  }

  /** The refusal of a datasource's second stream. {@code where} says where the first one is. */
  public static SpecException secondStream(String where) {
    return new SpecException("$", "a datasource can have only one stream, and " + where);
  }

  /** Compiles a file that must hold exactly one spec. */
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

  /** Whether it is an Addax job that asks only to be checked against its servers. */
  public boolean isDryRun() {
    return json.at("/job/setting/dryRun").asBoolean();
  }

  public boolean isStream() {
    return pipeline.source() instanceof Source.Endless;
  }

  @Override
  public String toString() {
    return Redaction.of(json).toString();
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

  private static CompiledSpec of(SpecNode root, boolean suspended, Pipeline pipeline) {
    root.checkUnknownKeys();
    SpecContext noted = root.context();
    return new CompiledSpec(
        pipeline, suspended, root.json(), List.copyOf(noted.needs), List.copyOf(noted.warnings));
  }
}
