package io.millrace.source;

import io.millrace.chunk.BadInputException;
import io.millrace.ingest.MorphlineCompiler;
import io.millrace.morphline.Access;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.plugin.Plugins;
import io.millrace.solr.SolrSink;
import io.millrace.storage.DeepStorage;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What sources may need of the process that reads them. Each is made only if it is asked for.
 *
 * @param storage where segments and watermarks are
 * @param s3Options those of the deep storage, for a spec that names no endpoint
 * @param plugins may have JDBC drivers and morphline commands
 * @param mayReach whether a redirect may lead to a host and port
 * @param fileCheck throws {@link BadInputException} for a local file that may not be read
 */
public record ConnectorContext(
    Supplier<DeepStorage> storage,
    Supplier<Map<String, String>> s3Options,
    Plugins plugins,
    Predicate<String> mayReach,
    Consumer<Path> fileCheck) {
  /** Enough for files on this machine. */
  public static final ConnectorContext LOCAL =
      new ConnectorContext(
          () -> {
            throw new BadInputException("there is no deep storage to read");
          },
          Map::of,
          Plugins.BUILT_IN,
          host -> false,
          file -> {});

  /** What the first connector that knows the system makes of it. */
  public <T> T connect(Function<Connector, @Nullable T> wanted) {
    return Stream.concat(
            Stream.of(ConnectorContext.class.getClassLoader()), plugins.loaders().stream())
        .flatMap(loader -> ServiceLoader.load(Connector.class, loader).stream())
        .map(provider -> wanted.apply(provider.get()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow(() -> new BadInputException("this process has no connector for that system"));
  }

  public MorphlineOptions morphlineOptions(Predicate<Access> policy) {
    return MorphlineOptions.allowing(policy)
        .withPlugins(plugins.loaders())
        .withSchemas(locator -> new SolrSink(locator).schema());
  }

  /** What a morphline may reach was checked when its spec was accepted. */
  public Morphline compile(MorphlineSpec script) {
    return MorphlineCompiler.compile(script, morphlineOptions(access -> true));
  }
}
