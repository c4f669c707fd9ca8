package io.millrace.pipeline;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where events come from. */
public sealed interface Source {
  /**
   * A stream, on the fleet's cluster if no servers are named. {@code fromEarliest} applies only the
   * first time that the topic is read.
   */
  record Topic(String name, String bootstrapServers, boolean fromEarliest) implements Source {}

  /** The listed files, and those anywhere under {@code baseDir} whose names match the filter. */
  record LocalFiles(@Nullable Path baseDir, String filter, List<Path> files) implements Source {
    public static LocalFiles of(List<Path> files) {
      return new LocalFiles(null, "*", files);
    }
  }

  /** Text that is part of the spec. */
  record Inline(String data) implements Source {}
}
