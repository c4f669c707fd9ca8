package io.millrace.cli;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The folder that holds a single-process fleet's deep storage, topics and state. */
final class DataDir {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where everything is kept. Default: ${DEFAULT-VALUE}.")
  private Path root = Path.of("millrace-data");

  @Option(
      names = "--deep-storage",
      paramLabel = "LOCATION",
      description = "A folder or s3://bucket/prefix. Default: DIR/deep-storage.")
  private @Nullable String deepStorage;

  String deepStorage() {
    return Stream.of(deepStorage, System.getenv("MILLRACE_DEEP_STORAGE"))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(root.resolve("deep-storage").toString());
  }

  Path state() {
    return root.resolve("state");
  }

  Path kafka() {
    return root.resolve("kafka");
  }

  /** Takes the folder for this process, until the result is closed or the process ends. */
  Closeable lock() throws IOException {
    Files.createDirectories(root);
    FileChannel file =
        FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (file.tryLock() == null) {
      file.close();
      throw new CommandException(
          "another millrace is using "
              + root
              + "; post the spec to its API, or choose another --data-dir");
    }
    return file;
  }
}
