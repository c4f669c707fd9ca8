package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetClient;
import io.millrace.pipeline.Source;
import io.millrace.pipeline.Tuning;
import io.quarkus.runtime.Quarkus;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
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

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<SpecFile> read = new ArrayList<>();
    for (Path spec : specs) {
      read.add(SpecFile.read(spec));
    }
    LocalFleet.openStorage(dataDir).close();
    CountDownLatch stopped = new CountDownLatch(1);
    try (Closeable lock = dataDir.lock()) {
      configure();
      try (EmbeddedBroker broker =
          bootstrapServers == null ? new EmbeddedBroker(dataDir.kafka(), kafkaPort) : null) {
        LocalFleet.configure(
            dataDir,
            broker == null ? requireNonNull(bootstrapServers) : broker.address(),
            broker != null);
        submit(read, broker != null);
        // Quarkus stops the services on a signal. This holds the process until the broker stops
        // too.
        Runtime.getRuntime()
            .addShutdownHook(new Thread(() -> Uninterruptibles.awaitUninterruptibly(stopped)));
        AtomicInteger status = new AtomicInteger();
        Quarkus.run(Serving.class, (code, failure) -> status.set(code));
        return status.get();
      }
    } finally {
      stopped.countDown();
    }
  }

  private void configure() throws IOException {
    System.setProperty("quarkus.http.port", String.valueOf(EmbeddedBroker.freePort(port)));
    if (publishPeriod != null) {
      System.setProperty("millrace.publish-period", publishPeriod.toString());
    }
    for (int i = 0; i < fileRoots.size(); i++) {
      System.setProperty("millrace.file-roots[" + i + "]", LocalFleet.literal(fileRoots.get(i)));
    }
  }

  /** Submits before the API is up, so that "ready" means that these specs are in force. */
  private static void submit(List<SpecFile> specs, boolean embedded) throws InterruptedException {
    try (Fleet fleet = LocalFleet.connect(embedded)) {
      FleetClient client = new FleetClient(fleet);
      for (SpecFile spec : specs) {
        if (spec.pipeline().source() instanceof Source.Topic topic) {
          client.submitStream(spec.text());
          Messages.say("reading topic " + topic.name() + " into " + spec.pipeline().datasource());
        } else {
          Messages.say(
              "started job " + client.submitOwnJob(spec.text(), List.of(), false).id().job());
        }
      }
    }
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
