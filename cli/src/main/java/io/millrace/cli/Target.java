package io.millrace.cli;

import com.google.common.base.Strings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The fleet that a command talks to: one at an address, or that of a data folder. */
final class Target {
  @Option(
      names = "--url",
      paramLabel = "URL",
      description =
          "The fleet's API. Default: that of the data folder or, if none is named, $MILLRACE_URL.")
  private @Nullable URI url;

  @Option(names = "--token-file", paramLabel = "FILE", description = "Holds a token for the API.")
  private @Nullable Path tokenFile;

  @Mixin private DataDir dataDir = new DataDir();

  private boolean create;

  /** What a command does with the API. */
  interface Work {
    void run(ApiClient api) throws IOException;
  }

  boolean isRemote() {
    return remote() != null;
  }

  DataDir dataDir() {
    return dataDir;
  }

  /** Lets a data folder that has deep storage and no topics get a fleet. */
  Target creating() {
    create = true;
    return this;
  }

  int call(Work work) throws IOException, InterruptedException {
    return call(LocalSettings.NONE, work);
  }

  /** If nothing is serving the data folder, its fleet runs for as long as the work takes. */
  int call(LocalSettings given, Work work) throws IOException, InterruptedException {
    URI remote = remote();
    URI serving = remote != null ? remote : dataDir.servedAt();
    Path ownToken = dataDir.tokens().resolve("write");
    if (serving != null) {
      work.run(
          new ApiClient(
              serving,
              tokenFile == null && remote == null && Files.exists(ownToken)
                  ? ownToken
                  : tokenFile));
      return 0;
    }
    if (!create && !Files.isDirectory(dataDir.kafka())) {
      throw new CommandException(
          "there is no fleet in " + dataDir + "; give --data-dir, or the --url of a running one");
    }
    // Whoever can open the data folder is the operator.
    LocalSettings settings =
        given
            .inAHurry()
            .with("quarkus.log.level", "OFF")
            .with("millrace.allowed-hosts", "*")
            .with("millrace.allowed-variables", "*")
            .with("millrace.file-roots", "/")
            .with("millrace.api-tokens-dir", dataDir.tokens());
    if (!Files.exists(ownToken)) {
      Files.createDirectories(dataDir.state());
      Files.createDirectories(
          dataDir.tokens(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Files.writeString(ownToken, UUID.randomUUID().toString());
    }
    return new LocalServer(settings, dataDir, 0, 0, null)
        .run(List.of(), (address, kafka) -> work.run(new ApiClient(address, ownToken)));
  }

  private @Nullable URI remote() {
    String usual = System.getenv("MILLRACE_URL");
    return url != null || dataDir.wasNamed() || Strings.isNullOrEmpty(usual)
        ? url
        : URI.create(usual);
  }
}
