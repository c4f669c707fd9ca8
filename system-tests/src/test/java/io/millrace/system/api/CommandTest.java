package io.millrace.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Published;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code bin/millrace}, as a user calls it. */
class CommandTest {
  private static final Path SAMPLE = Checkout.ROOT.resolve("examples/gauges.jsonl");
  private static final Path BATCH = Checkout.ROOT.resolve("examples/gauges-batch.json");
  private static final Path STREAM = Checkout.ROOT.resolve("examples/gauges-stream.json");

  @TempDir private Path folder;

  @Test
  void runStoresTheRowsThatPreviewShows() throws Exception {
    Ran preview = millrace("preview", BATCH, SAMPLE, "--limit", 0, "--report", "preview.json");
    Ran run = millrace("run", BATCH, SAMPLE, "--report", "run.json");

    assertThat(run.status()).as(run.err()).isZero();
    assertThat(run.err()).contains("gauges.jsonl:101", "just after nine");
    assertThat(millrace("dump", "gauges").out()).hasSize(16).isEqualTo(preview.out());
    long testReadings =
        Files.readAllLines(SAMPLE).stream().filter(line -> line.contains("\"test\"")).count();
    for (String report : List.of("preview.json", "run.json")) {
      assertThat(Json.read(Files.readAllBytes(folder.resolve(report)), Ledger.class))
          .extracting(
              Ledger::read, Ledger::stored, Ledger::filtered, Ledger::rejected, Ledger::lost)
          .containsExactly(480L, 479 - testReadings, testReadings, 1L, 0L);
    }
    assertThat(millrace("run", BATCH, SAMPLE).status()).isZero();
    assertThat(millrace("dump", "gauges").out()).isEqualTo(preview.out());

    Ran replay = millrace("rejects", "replay", "gauges");
    assertThat(replay.status()).as(replay.err()).isZero();
    assertThat(replay.err()).contains("just after nine", "the replay stored none of them");
  }

  @Test
  void aKilledRunIsNotFinishedByTheNext() throws Exception {
    Path large = Files.write(folder.resolve("large.json"), Gauges.events(10, 1_000_000));
    Path spec =
        Files.writeString(
            folder.resolve("spec.json"), Gauges.batchSpec("gauges", large, false, true, ""));
    Process first =
        Checkout.start(Checkout.command("millrace", "run", spec).directory(folder.toFile()), "run");
    Checkout.eventually("the job to be under way")
        .until(
            () ->
                Files.size(
                        folder.resolve(
                            "millrace-data/kafka/millrace.raw-0/00000000000000000000.log"))
                    > 0);
    first.destroyForcibly().waitFor();

    Ran second =
        millrace("run", spec, Files.write(folder.resolve("small.json"), Gauges.events(0, 10)));

    assertThat(second.err()).contains("discarding the interrupted job");
    Published.read(folder.resolve("millrace-data/deep-storage"), "gauges")
        .assertHolds(LongStream.range(0, 10));
  }

  @Test
  void serveIngestsATopicAndAnswersTheApi() throws Exception {
    Api api = new Api(Checkout.freePort());
    int kafkaPort = Checkout.freePort();
    String servers = "127.0.0.1:" + kafkaPort;
    Path spec =
        Files.writeString(
            folder.resolve("stream.json"),
            Files.readString(STREAM).replace("127.0.0.1:9092", servers));
    Process serve = Checkout.serve(folder, api, kafkaPort, spec);
    try {
      api.awaitReady();
      Gauges.produce(servers, "gauges", Files.readAllLines(SAMPLE));
      Checkout.eventually("the events")
          .until(
              () -> api.ledger("gauges"), ledger -> ledger.read() == 480 && ledger.inFlight() == 0);
      assertThat(millrace("dump", "gauges").out()).hasSizeGreaterThanOrEqualTo(16);

      Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 10));
      String task =
          new ObjectMapper()
              .readTree(api.submit("task", Gauges.batchSpec("job", file, true, false, "")).body())
              .get("task")
              .asText();
      Checkout.eventually("the task")
          .until(
              () ->
                  api.get("/druid/indexer/v1/task/" + task + "/status").body().contains("SUCCESS"));
      assertThat(api.get("/millrace/v1/jobs/" + task + "/ledger").body()).contains("\"stored\":10");

      assertRefusals(api);
      Path topics = folder.resolve("millrace-data/kafka/meta.properties");
      assertThat(api.submit("task", Gauges.batchSpec("job", topics, true, false, "")).body())
          .contains("outside the folders");
      Checkout.eventually("metrics")
          .until(
              () ->
                  api.metric("millrace_ledger_events{datasource=\"gauges\",state=\"read\"") == 480);
      assertThat(api.metric("millrace_rejects_total{datasource=\"gauges\",reason=\"timestamp\""))
          .isEqualTo(1);
      assertThat(api.get("/q/metrics").body()).contains(metricsThatAlertsAndPanelsUse());
      assertThat(millrace("run", BATCH, SAMPLE).err()).contains("another millrace is using");
    } finally {
      serve.destroy();
      assertThat(serve.onExit()).succeedsWithin(Duration.ofMinutes(1));
    }
  }

  @Test
  void failuresAreExplainedWithoutAStackTrace() throws Exception {
    Path bad =
        Files.writeString(
            folder.resolve("bad.json"),
            Files.readString(BATCH).replace("\"hour\"", "\"fortnight\""));

    assertFails("$.spec.dataSchema.granularitySpec.queryGranularity", "check", bad);
    assertFails("absent.json does not exist", "run", BATCH, "absent.json");
    assertFails("millrace serve", "run", STREAM);
    assertFails("no published segments", "dump", "gauges");
    assertFails("every event was rejected", "preview", BATCH, BATCH);
  }

  private static void assertRefusals(Api api) throws Exception {
    HttpResponse<String> refused = api.submit("supervisor", "{\"type\":\"kafka\"}");
    assertThat(refused.statusCode()).isEqualTo(400);
    assertThat(refused.body()).isEqualTo("{\"error\":\"$.dataSchema: is required\"}");
    assertThat(api.get("/millrace/v1/datasources/none/ledger").statusCode()).isEqualTo(404);
    assertThat(
            api.send(
                    api.request("/millrace/v1/datasources/gauges/ledger")
                        .header("Origin", "http://site.example"))
                .statusCode())
        .isEqualTo(403);
  }

  private static List<String> metricsThatAlertsAndPanelsUse() throws IOException {
    Path files = Checkout.ROOT.resolve("helm/millrace/files");
    String queries =
        Files.readString(files.resolve("alerts.yaml"))
            + Files.readString(files.resolve("dashboard.json"));
    return Pattern.compile("(millrace|jvm)_\\w+")
        .matcher(queries)
        .results()
        .map(found -> found.group())
        .toList();
  }

  private void assertFails(String words, Object... arguments) throws Exception {
    Ran result = millrace(arguments);
    assertThat(result.status()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(words).doesNotContain("\tat ");
  }

  private Ran millrace(Object... arguments) throws IOException {
    return Ran.millrace(folder, arguments);
  }
}
