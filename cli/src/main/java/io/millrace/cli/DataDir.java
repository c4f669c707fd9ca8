package io.millrace.cli;

import io.millrace.catalog.Catalog;
import io.millrace.catalog.Manifests;
import io.millrace.storage.DeepStorage;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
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
  private static final Path USUAL = Path.of("millrace-data");

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where everything is kept. Default: ${DEFAULT-VALUE}.")
  private Path root = USUAL;

  @Option(
      names = "--deep-storage",
      paramLabel = "LOCATION",
      description = "A folder or s3://bucket/prefix. Default: DIR/deep-storage.")
  private @Nullable String deepStorage;

  @SuppressWarnings("ReferenceEquality") // The usual folder can be named too.
  boolean wasNamed() {
    return root != USUAL || deepStorage != null;
  }

  /** Lets only the folder's owner into a fleet that a command has started. */
  Path tokens() {
    return root.resolve("command-tokens");
  }

  String deepStorage() {
    return Stream.of(deepStorage, System.getenv("MILLRACE_DEEP_STORAGE"))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(root.resolve("deep-storage").toString());
  }

  Catalog catalog(DeepStorage storage, String datasource) throws IOException {
    Catalog catalog = new Manifests(storage).load(datasource);
    if (catalog.number() == 0) {
      throw new CommandException(
          "%s has no published segments of a datasource named %s"
              .formatted(deepStorage(), datasource));
    }
    return catalog;
  }

  Path state() {
    return root.resolve("state");
  }

  Path rejects() {
    return root.resolve("rejects");
  }

  Path kafka() {
    return root.resolve("kafka");
  }

  /** Tells other commands where this process's API is, until the result is closed. */
  Closeable announce(URI api) throws IOException {
    Path notice = Files.writeString(root.resolve("api"), api.toString());
    return () -> Files.deleteIfExists(notice);
  }

  /** The API of the process that has the folder now, if there is one. */
  @Nullable URI servedAt() throws IOException {
    if (!Files.exists(root.resolve("api"))) {
      return null;
    }
    try (FileChannel file = FileChannel.open(root.resolve("lock"), StandardOpenOption.WRITE)) {
      return file.tryLock() == null ? URI.create(Files.readString(root.resolve("api"))) : null;
    }
  }

  @Override
  public String toString() {
    return root.toString();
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
