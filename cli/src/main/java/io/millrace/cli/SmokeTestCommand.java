package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Stopwatch;
import io.millrace.columns.Json;
import io.millrace.control.FleetStatus;
import io.millrace.control.query.PublishedOnlyHeader;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.settings.FleetSettings;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "smoke-test",
    description = {
      "Produces events to a running fleet, and checks its ledger and any realtime service. This is what `helm test` runs.",
      "It finds Kafka by the MILLRACE_* variables, and stores into the datasource millrace-test."
    })
final class SmokeTestCommand implements Callable<Integer> {
  private static final String DATASOURCE = "millrace-test";
  private static final int GOOD_EVENTS = 1_000;
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Duration LIVE_PATIENCE = Duration.ofMinutes(1);

  @Option(names = "--url", description = "The API. Default: ${DEFAULT-VALUE}.")
  private URI url = URI.create("http://127.0.0.1:8081");

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Holds a token that may write.")
  private @Nullable Path tokenFile;

  @Override
  public Integer call() throws IOException, InterruptedException {
    ApiClient api = new ApiClient(url, tokenFile);
    String health = new String(api.send("GET", "/q/health/ready", ""), UTF_8);
    if (health.contains("refused: ")) {
      throw new CommandException("a spec was refused: " + health.replaceAll("\\s+", " "));
    }
    FleetSettings settings = LocalSettings.NONE.read();
    String topic = settings.name() + ".test";
    try (Broker broker = new Broker(settings)) {
      if (broker.describe(List.of(topic)).isEmpty()) {
        Broker.await(
            broker
                .admin()
                .createTopics(List.of(new NewTopic(topic, Optional.of(1), Optional.empty())))
                .all());
      }
      submit(api, topic, false);
      try {
        long time = LocalFleet.CLOCK.millis();
        check(api, produce(broker, topic, time));
        if (api.get("/millrace/v1/status", FleetStatus.class).realtime().replicas() > 0) {
          checkLive(api, time);
        }
        return 0;
      } finally {
        submit(api, topic, true);
      }
    }
  }

  /** Returns how many events the topic has had, those of earlier tests included. */
  private static long produce(Broker broker, String topic, long time) {
    try (Producer<byte[], byte[]> producer =
        new KafkaProducer<>(
            broker.clientConfig(), new ByteArraySerializer(), new ByteArraySerializer())) {
      String good = "{\"timestamp\":" + time + ",\"site\":\"weir\"}";
      var sent =
          Stream.concat(
                  Collections.nCopies(GOOD_EVENTS, good).stream(),
                  Stream.of("meant to be rejected"))
              .map(event -> producer.send(new ProducerRecord<>(topic, event.getBytes(UTF_8))))
              .toList();
      return sent.stream().mapToLong(each -> Broker.await(each).offset() + 1).max().orElseThrow();
    }
  }

  private static void check(ApiClient api, long events) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    Ledger ledger;
    do {
      Thread.sleep(1_000);
      ledger = api.get("/millrace/v1/datasources/" + DATASOURCE + "/ledger", Ledger.class);
    } while ((ledger.read() < events || ledger.inFlight() > 0)
        && waited.elapsed().compareTo(PATIENCE) < 0);
    long rejects = events / (GOOD_EVENTS + 1);
    String found =
        "of %,d events produced, %,d were read, %,d stored and %,d rejected"
            .formatted(events, ledger.read(), ledger.stored(), ledger.rejected());
    if (ledger.read() != events
        || ledger.rejected() != rejects
        || ledger.stored() != events - rejects) {
      throw new CommandException(
          found + "; " + rejects + " should be rejected, and the rest stored");
    }
    Messages.say(found + ", as they should be");
  }

  /** A query must reach a realtime server, and count each event once. */
  private static void checkLive(ApiClient api, long time) throws IOException, InterruptedException {
    String sql =
        "SELECT sum(count) AS n FROM \"%s\" WHERE __time = epoch_ms(%d)"
            .formatted(DATASOURCE, time);
    Stopwatch waited = Stopwatch.createStarted();
    while (waited.elapsed().compareTo(LIVE_PATIENCE) < 0) {
      HttpResponse<InputStream> reply = api.call("POST", "/millrace/v1/query", sql);
      long counted = Json.read(reply.body(), JsonNode.class).path("n").asLong();
      if (counted != GOOD_EVENTS) {
        throw new CommandException(
            "a query counts %,d of %,d events".formatted(counted, GOOD_EVENTS));
      }
      if (reply.headers().firstValue(PublishedOnlyHeader.NAME).isEmpty()) {
        Messages.say("a query reaches the realtime service, and counts each event once");
        return;
      }
      Thread.sleep(1_000);
    }
    throw new CommandException(
        "a query gets no live rows from the realtime service; the control service's log says why");
  }

  private static void submit(ApiClient api, String topic, boolean suspended) {
    String spec =
        """
        {"type": "kafka", "suspended": %b, "spec": {
          "dataSchema": {"dataSource": "%s", "timestampSpec": {}, "metricsSpec": [{"type": "count", "name": "count"}]},
          "ioConfig": {"topic": "%s", "useEarliestOffset": true, "inputFormat": {"type": "json"}},
          "tuningConfig": {"publishPeriod": "PT2S"}}}"""
            .formatted(suspended, DATASOURCE, topic);
    api.send("POST", "/druid/indexer/v1/supervisor", spec);
  }
}
