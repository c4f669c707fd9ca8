package io.millrace.source;

import io.millrace.chunk.BadInputException;
import io.millrace.ingest.MorphlineCompiler;
import io.millrace.morphline.Access;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.pipeline.MorphlineSpec;
import io.millrace.plugin.Plugins;
import io.millrace.storage.DeepStorage;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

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

  public MorphlineOptions morphlineOptions(Predicate<Access> policy) {
    MorphlineOptions options = MorphlineOptions.allowing(policy).withPlugins(plugins.loaders());
    for (MorphlineSupport support : plugins.all(MorphlineSupport.class)) {
      options = support.extend(options);
    }
    return options;
  }

  /** What a morphline may reach was checked when its spec was accepted. */
  public Morphline compile(MorphlineSpec script) {
    return MorphlineCompiler.compile(script, morphlineOptions(access -> true));
  }
}
