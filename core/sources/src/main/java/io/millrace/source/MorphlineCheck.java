package io.millrace.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.chunk.BadInputException;
import io.millrace.dialect.CompiledSpec;
import io.millrace.ingest.MorphlineCompiler;
import io.millrace.morphline.Access;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Compiles a spec's morphline before the spec is accepted, and writes into the spec what the
 * services will need of it: the text of its file, and the HBase columns that it reads.
 */
public record MorphlineCheck(Path base, Plugins plugins, MorphlineOptions options) {
  private static final String COLUMNS = "/spec/ioConfig/inputSource/columns";

  /** Throws {@link SpecException}. */
  public CompiledSpec apply(CompiledSpec spec) {
    MorphlineSpec script = spec.pipeline().transforms().morphline();
    if (script == null) {
      return spec;
    }
    ObjectNode json = spec.json().deepCopy();
    ObjectNode written =
        Stream.of(
                "/spec/dataSchema/transformSpec/morphline",
                "/spec/ioConfig/inputFormat/valueFormat",
                "/spec/ioConfig/inputFormat")
            .map(json::at)
            .filter(JsonNode::isObject)
            .map(ObjectNode.class::cast)
            .findFirst()
            .orElseThrow();
    try {
      if (script.file() != null
          && !options.policy().test(new Access(Access.Kind.READ_FILE, script.file().toString()))) {
        throw new BadInputException("it may not be read");
      }
      if (script.text() == null) {
        written.put("config", read(requireNonNull(script.file())));
      }
      try (Morphline morphline =
          MorphlineCompiler.compile(
              requireNonNull(recompile(json, spec).pipeline().transforms().morphline()), options)) {
        Source source = spec.pipeline().source().once();
        if (source.content() == Source.Content.CELLS
            && source.parts().size() == 1
            && json.at(COLUMNS).isEmpty()) {
          morphline
              .hbaseColumns()
              .forEach(
                  column ->
                      json.withArray(COLUMNS)
                          .add(
                              column.family()
                                  + ":"
                                  + column.qualifier()
                                  + (column.isPrefix() ? "*" : "")));
        }
      }
    } catch (NoSuchFileException e) {
      throw new SpecException(script.name(), "the morphline's file does not exist");
    } catch (IOException | BadInputException | IllegalArgumentException e) {
      throw new SpecException(
          "morphline", String.valueOf(e.getMessage()).replace("the morphline is refused. ", ""));
    }
    return recompile(json, spec);
  }

  private CompiledSpec recompile(JsonNode json, CompiledSpec first) {
    CompiledSpec again = CompiledSpec.readStored(json.toString(), base, plugins);
    return new CompiledSpec(
        again.pipeline(), again.suspended(), again.json(), first.needs(), first.warnings());
  }

  private static String read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(CompiledSpec.MAX_BYTES), UTF_8);
    }
  }
}
