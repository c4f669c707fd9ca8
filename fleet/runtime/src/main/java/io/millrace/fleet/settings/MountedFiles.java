package io.millrace.fleet.settings;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Files that Kubernetes, or an operator, puts in a folder. */
public final class MountedFiles {
  private MountedFiles() {}

  /** By name, without the hidden entries through which Kubernetes swaps a volume's content. */
  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> !entry.getFileName().toString().startsWith("."))
          .sorted()
          .toList();
    }
  }

  /** A secret, without the line break that an editor adds. */
  public static String secret(Path file) {
    try {
      return StringUtils.chomp(Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
