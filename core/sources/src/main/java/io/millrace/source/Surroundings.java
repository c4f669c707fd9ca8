package io.millrace.source;

import io.millrace.format.BadInputException;
import io.millrace.storage.DeepStorage;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * What sources may need of the process that reads them. Each is made only if it is asked for.
 *
 * @param storage where segments and watermarks are
 * @param s3Options those of the deep storage, for a spec that names no endpoint
 * @param plugins may have JDBC drivers
 * @param mayReach whether a redirect may lead to a host and port
 */
public record Surroundings(
    Supplier<DeepStorage> storage,
    Supplier<Map<String, String>> s3Options,
    Supplier<List<ClassLoader>> plugins,
    Predicate<String> mayReach) {
  /** Enough for files on this machine. */
  public static final Surroundings LOCAL =
      new Surroundings(
          () -> {
            throw new BadInputException("there is no deep storage to read");
          },
          Map::of,
          List::of,
          host -> false);
}
