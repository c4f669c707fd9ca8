package io.millrace.cli;

import io.millrace.dialect.CompiledSpec;
import io.millrace.pipeline.Tuning;
import io.quarkus.runtime.Quarkus;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "serve",
    description = "Runs the whole fleet in this process, on loopback, until it is stopped.")
final class ServeCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "SPEC",
      description = "Specs to submit. Those of earlier runs go on by themselves.")
  private List<Path> specs = new ArrayList<>();

  @Mixin private SpecParameters parameters = new SpecParameters();
  @Mixin private DataDir dataDir = new DataDir();

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "The port of the API. Default: ${DEFAULT-VALUE}.")
  private int port = 8081;

  @Option(
      names = "--kafka-port",
      paramLabel = "PORT",
      description = "The embedded broker's port. Default: ${DEFAULT-VALUE}.")
  private int kafkaPort = 9092;

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "Use this Kafka cluster, and embed no broker.")
  private @Nullable String bootstrapServers;

  @Option(
      names = "--publish-period",
      paramLabel = "DURATION",
      converter = PeriodConverter.class,
      description = "How often streams publish, such as 5s or PT1M. Default: 30s.")
  private @Nullable Duration publishPeriod;

  @Option(
      names = "--file-root",
      paramLabel = "DIR",
      description = "A folder that specs sent to the API may read. Default: the current one.")
  private List<Path> fileRoots = new ArrayList<>();

  @Option(
      names = "--output-root",
      paramLabel = "DIR",
      description = "A folder that specs sent to the API may write to. Default: none.")
  private List<Path> outputRoots = new ArrayList<>();

  @Option(
      names = "--allow-host",
      paramLabel = "HOST[:PORT]",
      description =
          "A host, or s3://bucket, that specs sent to the API may reach. Default: this machine.")
  private List<String> hosts = new ArrayList<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    LocalSettings given = parameters.settings();
    List<CompiledSpec> read = new ArrayList<>();
    for (Path spec : specs) {
      read.addAll(
          SpecFile.read(
              parameters.applyTo(SpecFile.text(spec)),
              given.plugins(),
              () -> SpecFile.morphlines(given)));
    }
    CompiledSpec.requireOneStreamEach(read);
    return new LocalServer(settings(), dataDir, port, kafkaPort, bootstrapServers)
        .run(
            read,
            (api, kafka) -> {
              Messages.say(
                  "serving: console and API at %s, Kafka at %s, segments under %s"
                      .formatted(api, kafka, dataDir.deepStorage()));
              Quarkus.waitForExit();
            });
  }

  private LocalSettings settings() {
    LocalSettings settings =
        parameters
            .settings()
            .withList("millrace.file-roots", fileRoots)
            .withList(
                "millrace.private-files",
                Stream.concat(Stream.of(dataDir.kafka(), dataDir.tokens()), specs.stream())
                    .toList())
            .withList("millrace.output-roots", outputRoots)
            .withList(
                "millrace.allowed-hosts",
                hosts.isEmpty() && parameters.settings().read().allowedHosts().isEmpty()
                    ? List.of("localhost", "127.0.0.1", "[::1]")
                    : hosts);
    return publishPeriod == null
        ? settings
        : settings.with("millrace.publish-period", publishPeriod);
  }

  static final class PeriodConverter implements picocli.CommandLine.ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        return Tuning.publishPeriod(text);
      } catch (IllegalArgumentException e) {
        throw new picocli.CommandLine.TypeConversionException(e.getMessage());
      }
    }
  }
}
