package io.millrace.cli;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import picocli.CommandLine.Option;

/** The folder that holds a single-process fleet's deep storage, topics and state. */
final class DataDir {
  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where everything is kept. Default: ${DEFAULT-VALUE}.")
  private Path root = Path.of("millrace-data");

  Path deepStorage() {
    return root.resolve("deep-storage");
  }

  Path state() {
    return root.resolve("state");
  }

  Path kafka() {
    return root.resolve("kafka");
  }

  /** Takes the folder for this process, until the result is closed or the process ends. */
  Closeable lock() throws IOException {
    Files.createDirectories(deepStorage());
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
