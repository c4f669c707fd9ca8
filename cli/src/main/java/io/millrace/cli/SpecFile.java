package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.dialect.AddaxFile;
import io.millrace.dialect.CompiledSpec;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.solr.SolrSchema;
import io.millrace.plugin.Plugins;
import io.millrace.source.MorphlineCheck;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The spec file that a command was given. */
final class SpecFile {
  @Parameters(
      index = "0",
      paramLabel = "SPEC",
      description =
          "A Druid ingestion spec of any era, an Addax job, or a Lily indexer definition.")
  private Path path = Path.of("");

  @Option(
      names = "--datasource",
      paramLabel = "NAME",
      description = "Which spec to use, of a file that holds several.")
  private @Nullable String datasource;

  @Mixin private SpecParameters parameters = new SpecParameters();

  private @Nullable String written;

  /** Compiles each spec, and shows its warnings. */
  static List<CompiledSpec> read(
      String text, Plugins plugins, Supplier<MorphlineOptions> morphlines) {
    Path base = Path.of("").toAbsolutePath();
    List<CompiledSpec> specs = CompiledSpec.readAll(text, base, plugins);
    specs.forEach(spec -> spec.warnings().forEach(Messages::warn));
    return specs.stream()
        .map(
            spec ->
                spec.pipeline().transforms().morphline() == null
                    ? spec
                    : new MorphlineCheck(base, plugins, morphlines.get()).apply(spec))
        .toList();
  }

  /** A morphline may do whatever the command may. */
  static MorphlineOptions morphlines(LocalSettings settings) {
    return settings.connectorContext(new DataDir()).morphlineOptions(access -> true);
  }

  static String text(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      throw new CommandException(path + " is a folder, not a spec");
    }
    try (InputStream in = Files.newInputStream(path)) {
      return new String(in.readNBytes(CompiledSpec.MAX_BYTES + 1), UTF_8);
    }
  }

  /** The file's specs, or those that were asked for. */
  List<CompiledSpec> all(Supplier<MorphlineOptions> morphlines) throws IOException {
    List<CompiledSpec> specs = read(text(), settings().plugins(), morphlines);
    List<CompiledSpec> chosen =
        specs.stream()
            .filter(spec -> datasource == null || datasource.equals(spec.pipeline().datasource()))
            .toList();
    if (chosen.isEmpty()) {
      throw new CommandException(
          path + " has no spec of " + datasource + ", only of " + names(specs));
    }
    return chosen;
  }

  /** The same, contacting nothing. A morphline is compiled as if Solr knew every field. */
  List<CompiledSpec> all() throws IOException {
    return all(
        () ->
            morphlines(settings())
                .withSchemas(locator -> new SolrSchema("id", Set.of(), List.of("*"))));
  }

  LocalSettings settings() {
    return parameters.settings();
  }

  String text() throws IOException {
    return parameters.applyTo(written());
  }

  boolean isAddaxJob() throws IOException {
    return AddaxFile.isOne(written());
  }

  CompiledSpec one() throws IOException {
    List<CompiledSpec> specs = all(() -> morphlines(settings()));
    if (specs.size() > 1) {
      throw new CommandException(
          path + " holds the specs of " + names(specs) + "; choose one with --datasource");
    }
    return specs.get(0);
  }

  @Override
  public String toString() {
    return path.toString();
  }

  /** It is read once, since it may be a pipe. */
  private String written() throws IOException {
    if (written == null) {
      written = text(path);
    }
    return written;
  }

  private static String names(List<CompiledSpec> specs) {
    return specs.stream()
        .map(spec -> spec.pipeline().datasource())
        .collect(Collectors.joining(", "));
  }
}
