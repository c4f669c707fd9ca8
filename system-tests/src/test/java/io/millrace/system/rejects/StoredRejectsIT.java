package io.millrace.system.rejects;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.storage.LocalStorage;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Published;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a data folder of the first release, which kept rejects only in a topic. Its specs read
 * times as millis, and so reject those in ISO 8601, and "never".
 *
 * <p>The stream {@code gauges} has stored two events and rejected two, and has two in flight. The
 * others have each had the same job, with two rows and two rejects. In {@code replayed}, a replay
 * has stored one of those. In {@code replaced}, the mended job has run after it. In {@code
 * running}, it has yet to upload.
 */
class StoredRejectsIT {
  private static final List<String> DATASOURCES =
      List.of("gauges", "replayed", "replaced", "running");

  private final Api api = new Api(Checkout.freePort());
  private final int kafkaPort = Checkout.freePort();
  private Process server;
  @TempDir private Path folder;

  @AfterEach
  void kill() throws InterruptedException {
    server.descendants().forEach(ProcessHandle::destroyForcibly);
    server.destroyForcibly().waitFor();
  }

  @Test
  void itOpensWholeReplaysAndRollsBack() throws Exception {
    Path archive = Path.of("src/test/resources/stored/rejects-in-topic.tar.gz").toAbsolutePath();
    assertThat(
            new ProcessBuilder("tar", "-xzf", archive.toString())
                .directory(folder.toFile())
                .start()
                .waitFor())
        .isZero();
    server = Checkout.serve(folder, api, kafkaPort);
    Checkout.eventually("the first rejects to be written")
        .pollInterval(Duration.ofMillis(20))
        .until(
            () ->
                DATASOURCES.stream()
                    .anyMatch(
                        name ->
                            Files.exists(
                                folder.resolve(
                                    "millrace-data/deep-storage/" + name + "/rejects"))));
    kill();
    server = Checkout.serve(folder, api, kafkaPort);

    Checkout.eventually("the topic to become a feed").until(() -> retention().equals("604800000"));
    assertThat(state("gauges")).isEqualTo("4 rows, 2 rejects");
    assertThat(state("running")).isEqualTo("2 rows, 2 rejects");
    assertThat(state("replayed")).isEqualTo("3 rows, 1 rejects");
    assertThat(state("replaced")).isEqualTo("3 rows, 1 rejects");

    for (String datasource : List.of("replayed", "replaced")) {
      finish("POST", datasource, "rollback?change=2", "");
      assertThat(state(datasource)).as(datasource).isEqualTo("2 rows, 2 rejects");
    }
    for (String datasource : DATASOURCES) {
      String mended = get(datasource, "rejects/spec").toString().replace("millis", "auto");
      finish("POST", datasource, "rejects/replay", mended);
      assertThat(state(datasource))
          .as(datasource)
          .isEqualTo(datasource.equals("gauges") ? "6 rows, 0 rejects" : "3 rows, 1 rejects");
      assertThat(get(datasource, "verification").path("faults")).isEmpty();
      assertThat(api.ledger(datasource))
          .extracting(Ledger::inFlight, Ledger::lost)
          .containsExactly(0L, 0L);
    }

    assertThat(
            api.send("DELETE", "/millrace/v1/datasources/running/rejects?before=soon", "")
                .statusCode())
        .isEqualTo(400);
    finish("DELETE", "running", "rejects?before=2001-01-01", "");
    assertThat(state("running")).isEqualTo("3 rows, 1 rejects");
    finish("DELETE", "running", "rejects", "");
    assertThat(state("running")).isEqualTo("3 rows, 0 rejects");
  }

  private String state(String datasource) throws Exception {
    List<Long> times = new ArrayList<>();
    Published.scan(
        new LocalStorage(folder.resolve("millrace-data/deep-storage")),
        datasource,
        (time, names, values) -> times.add(time));
    assertThat(times).doesNotHaveDuplicates();
    long rejects =
        api.json("GET", "/millrace/v1/rejects?datasource=" + datasource, "")
            .valueStream()
            .mapToLong(group -> group.path("replayable").asLong())
            .sum();
    return times.size() + " rows, " + rejects + " rejects";
  }

  private JsonNode get(String datasource, String path) throws Exception {
    return api.json("GET", "/millrace/v1/datasources/" + datasource + "/" + path, "");
  }

  private void finish(String method, String datasource, String path, String body) throws Exception {
    String task =
        api.json(method, "/millrace/v1/datasources/" + datasource + "/" + path, body)
            .path("task")
            .asText();
    JsonNode ended =
        Checkout.eventually(task + " to end")
            .until(
                () ->
                    api.json("GET", "/druid/indexer/v1/task/" + task + "/status", "")
                        .path("status"),
                status -> !status.path("status").asText().equals("RUNNING"));
    assertThat(ended.path("status").asText()).as(ended.toString()).isEqualTo("SUCCESS");
  }

  private String retention() throws Exception {
    ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, "millrace.rejects");
    try (Admin admin =
        Admin.create(Map.<String, Object>of("bootstrap.servers", "127.0.0.1:" + kafkaPort))) {
      return admin
          .describeConfigs(List.of(topic))
          .all()
          .get()
          .get(topic)
          .get("retention.ms")
          .value();
    }
  }
}
