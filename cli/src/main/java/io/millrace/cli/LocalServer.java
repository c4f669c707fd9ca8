package io.millrace.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.client.Specs;
import io.millrace.pipeline.Source;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * The whole fleet and its API in this process, on an embedded broker unless another is given. Port
 * 0 takes any.
 */
record LocalServer(
    LocalSettings given,
    DataDir dataDir,
    int port,
    int kafkaPort,
    @Nullable String bootstrapServers) {
  /** Runs once the API answers. The fleet stops when it returns. */
  interface WhileUp {
    void run(URI api, String kafka) throws IOException;
  }

  /** Returns the exit status. */
  int run(List<CompiledSpec> specs, WhileUp work) throws IOException, InterruptedException {
    given.openStorage(dataDir).close();
    CountDownLatch stopped = new CountDownLatch(1);
    try (Closeable lock = dataDir.lock()) {
      URI api = URI.create("http://127.0.0.1:" + EmbeddedBroker.freePort(port));
      try (EmbeddedBroker broker =
              bootstrapServers == null
                  ? new EmbeddedBroker(dataDir.kafka(), kafkaPort, EmbeddedBroker.LASTING)
                  : null;
          Closeable notice = dataDir.announce(api)) {
        LocalSettings here = given.in(dataDir).with("quarkus.http.port", api.getPort());
        String kafka = broker == null ? requireNonNull(bootstrapServers) : broker.address();
        LocalSettings settings =
            broker == null ? here.with("millrace.bootstrap-servers", kafka) : here.on(broker);
        submit(settings, specs, broker != null);
        // Quarkus stops the services on a signal. This holds the process until the broker stops
        // too.
        Runtime.getRuntime()
            .addShutdownHook(new Thread(() -> Uninterruptibles.awaitUninterruptibly(stopped)));
        return Serving.around(settings, () -> work.run(api, kafka));
      }
    } finally {
      stopped.countDown();
    }
  }

  /** A warning, if a datasource's stream stops reading what it did. */
  static Optional<String> replacement(
      String datasource, Source.Endless before, Source.Endless now) {
    return before.description().equals(now.description())
        ? Optional.empty()
        : Optional.of(
            "%s was fed by %s, and is now fed by %s instead: a datasource has one stream"
                .formatted(datasource, before.description(), now.description()));
  }

  private static Optional<Source> remembered(Specs specs, String datasource) {
    return specs.stream(datasource)
        .filter(stream -> !stream.terminated() && specs.compiles(stream))
        .map(specs::source);
  }

  /** Submits before the API is up, so that "ready" means that these specs are in force. */
  private static void submit(LocalSettings settings, List<CompiledSpec> specs, boolean embedded)
      throws InterruptedException {
    try (Fleet fleet = LocalFleet.connect(settings, embedded)) {
      Submitter submitter = fleet.submitters().forOperator();
      for (CompiledSpec spec : specs) {
        if (spec.isStream()) {
          Optional<String> warning =
              remembered(fleet.specs(), spec.pipeline().datasource())
                  .flatMap(
                      before ->
                          replacement(
                              spec.pipeline().datasource(),
                              (Source.Endless) before,
                              (Source.Endless) spec.pipeline().source()));
          submitter.streams(spec.json().toString(), null);
          warning.ifPresent(Messages::warn);
          Messages.say(
              (spec.pipeline().source() instanceof Source.Kafka kafka
                      ? "reading topic " + kafka.topics()
                      : "taking events")
                  + " into "
                  + spec.pipeline().datasource());
        } else {
          Messages.say(
              "started job " + submitter.job(spec.json().toString(), List.of(), false).id().job());
        }
      }
    }
  }
}
