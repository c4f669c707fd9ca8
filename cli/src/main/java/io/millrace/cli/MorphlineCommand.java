package io.millrace.cli;

import io.millrace.morphline.Chain;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineException;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.Outcome;
import io.millrace.plugin.Plugins;
import io.millrace.solr.SolrSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "morphline",
    description = "Runs a morphline over a file, and prints its records as JSON lines.")
final class MorphlineCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "CONF", description = "The Morphlines config.")
  private Path config = Path.of("");

  @Parameters(index = "1", paramLabel = "FILE", description = "The attachment of the one input.")
  private Path file = Path.of("");

  @Option(names = "--plugins", paramLabel = "DIR", description = "Jars of your own commands.")
  private Optional<Path> plugins = Optional.empty();

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "The morphline to run. Default: the first.")
  private @Nullable String id;

  @Option(
      names = "--variable",
      paramLabel = "NAME=VALUE",
      description = "Sets a variable of the config.")
  private Map<String, String> variables = new HashMap<>();

  @Option(
      names = "--trace",
      description = "Shows the record after each command, and every log line.")
  private boolean trace;

  @Option(
      names = "--keep-going",
      description = "Goes on after an exception too, and not only after a failed match.")
  private boolean keepGoing;

  @Override
  public Integer call() throws IOException {
    MorphlineLog.install(trace);
    List<ClassLoader> loaders = Plugins.in(plugins).loaders();
    MorphlineOptions options =
        MorphlineOptions.trusted()
            .withId(id)
            .withVariables(variables)
            .withPlugins(loaders)
            .withSchemas(locator -> new SolrSink(locator).schema());
    try (Morphline morphline = Morphline.compile(config, options);
        MorphlineOutput output = new MorphlineOutput(trace, keepGoing);
        Chain chain = morphline.start(output)) {
      byte[] body = Files.readAllBytes(file);
      chain.begin();
      chain.startSession();
      Outcome outcome = chain.process(body);
      chain.commit();
      long rejected = outcome.failed() + output.flushSolr();
      if (rejected > 0) {
        throw new CommandException(
            "%,d rejected, %,d printed, %,d dropped"
                .formatted(rejected, outcome.emitted(), outcome.dropped()));
      }
      return 0;
    } catch (MorphlineException e) {
      throw new CommandException("the morphline is refused. " + e.getMessage());
    }
  }
}
