package io.millrace.system.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.millrace.ingest.Ingested;
import io.millrace.realtime.RealtimeService;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Ran;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL, Parquet and the live views, through a control service that has tokens. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Isolated("its queries have eight seconds")
class QueryIT {
  private static final String READER = "a-token-that-only-reads";
  private static final String SUM = "SELECT sum(count) AS events FROM ";

  private Path folder;
  private InProcessFleet fleet;
  private Replica control;
  private Api api;

  @BeforeAll
  void start(@TempDir Path shared) throws IOException {
    folder = shared;
    Path tokens = Files.createDirectory(folder.resolve("tokens"));
    Files.writeString(tokens.resolve("read"), READER);
    fleet = new InProcessFleet(folder);
    fleet.startAll();
    control =
        fleet.apart(
            "control-service",
            Map.of(
                "MILLRACE_API_TOKENS_DIR",
                tokens.toString(),
                "MILLRACE_QUERY_TIME_LIMIT",
                "PT8S",
                "MILLRACE_QUERY_MEMORY_MIB",
                "400"));
    api = control.api().withToken(READER);
    api.awaitReady();
  }

  @AfterAll
  void stop() {
    control.close();
    fleet.close();
  }

  @Test
  void parquetFollowsItsDatasourceThroughAppendsAndCompaction() throws Exception {
    Path file = Files.write(folder.resolve("events.json"), Gauges.events(0, 1_000));
    fleet.run(Gauges.batchSpec("copied", file, true, true, ""));
    assertThat(remote("files", "copied").err()).contains("have no Parquet file");

    String compact =
        Ingested.json(
            "{'type':'compact','dataSource':'copied','interval':'2000/2100','tuningConfig':{'parquet':true}}");
    fleet.finish(fleet.fleet().submitters().forOperator().task(compact).id());
    fleet.run(Gauges.batchSpec("copied", file, true, true, ""));

    assertThat(remote("files", "copied").out())
        .hasSameSizeAs(fleet.catalog("copied").served())
        .allMatch(name -> Files.exists(Path.of(name)));
    String rows = remote("files", "copied", "--sql").out().get(0);
    assertThat(Ran.millrace(folder, "query", SUM + "(" + rows + ")").out())
        .isEqualTo(remote("query", SUM + "copied").out())
        .containsExactly("{\"events\":2000}");
  }

  @Test
  void aQueryPastALimitEndsAndTheNextIsAnswered() throws Exception {
    assertThat(query("SELECT length(repeat('x', 2000000000))")).contains("needs over 400 MiB");
    assertThat(query("SELECT levenshtein(repeat('a', 900000), repeat('b', 900000))"))
        .contains("ran for over 8 s");
    assertThat(query("SELECT repeat('x', 1000) FROM range(40000)"))
        .contains("the result is over 32 MiB");
    assertThat(query("FROM read_text('" + folder.resolve("tokens/read") + "')"))
        .contains("disabled")
        .doesNotContain(READER);

    HttpResponse<String> reply =
        api.send("POST", "/millrace/v1/query?format=csv&limit=2", "FROM range(5)");
    assertThat(reply.body()).isEqualTo("range\n0\n1\n");
    assertThat(reply.headers().firstValue("Millrace-Truncated")).contains("true");
  }

  @Test
  void theConsoleAndItsQueriesNeedAToken() throws Exception {
    assertThat(
            Stream.of(
                control.api().get("/"),
                control.api().get("/console/app.js"),
                control.api().send("POST", "/millrace/v1/query", "SELECT 1")))
        .allMatch(reply -> reply.statusCode() == 401);
    assertThat(api.get("/console/vendor/uPlot.esm.js").statusCode()).isEqualTo(200);
    assertThat(api.send("POST", "/millrace/v1/proposal", Gauges.event(1)).statusCode())
        .isEqualTo(403);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tailShowsEachNewRowOnceAndStatusCountsThem(boolean rollup) throws Exception {
    String name = "live-" + rollup;
    String topic = fleet.newTopic(1);
    fleet.submitStream(Gauges.streamSpec(name, topic, InProcessFleet.servers(), rollup, ""));
    Process tail =
        Checkout.command(
                "millrace",
                "tail",
                name,
                "--limit",
                3,
                "--url",
                url(),
                "--token-file",
                folder.resolve("tokens/read"))
            .start();
    try {
      assertThat(tail.errorReader().readLine()).contains("waiting for rows");
      for (int id = 1; id <= 3; id++) {
        Gauges.produce(InProcessFleet.servers(), topic, List.of(Gauges.event(id)));
        fleet.awaitPublished(name, id);
      }
      assertThat(tail.onExit()).succeedsWithin(Duration.ofMinutes(1));
      assertThat(
              tail.inputReader()
                  .lines()
                  .map(line -> StringUtils.substringBetween(line, "\"site\":\"", "\"")))
          .containsExactly(Gauges.site(1), Gauges.site(2), Gauges.site(3));
    } finally {
      tail.destroyForcibly();
    }
    assertThat(remote("status").out())
        .anyMatch(line -> line.matches(name + " +streaming +\\d+ +3 +3 +0 +0 +0 +0 +0"))
        .anyMatch(line -> line.matches("writer +1 .*"))
        .anyMatch(line -> line.startsWith("Every stage is keeping up."));
  }

  @Test
  void aQueryHasTheLiveRowsOrSaysThatItHasNot() throws Exception {
    String topic = fleet.newTopic(1);
    String tuning = "'publishPeriod':'PT24H','parquet':true";
    fleet.submitStream(Gauges.streamSpec("fresh", topic, InProcessFleet.servers(), false, tuning));
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 10));
    fleet.awaitLedger("fresh", ledger -> ledger.read() == 10);
    fleet.fleet().streamPublisher().publish("fresh");
    String note =
        "note: this has only the published rows of fresh: what its stream read until about 2";
    assertThat(remote("query", SUM + "fresh").err()).contains(note, "No realtime server");

    try (InProcessFleet realtime = fleet.peer()) {
      realtime.restart(new RealtimeService());
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(10, 15));
      Checkout.eventually("queryable events")
          .until(
              () ->
                  api.get("/millrace/v1/datasources/fresh/ledger")
                      .body()
                      .contains("\"queryable\":5"));

      Ran live = remote("query", SUM + "fresh");
      assertThat(live.out()).containsExactly("{\"events\":15}");
      assertThat(live.err()).isEmpty();
      Ran published = remote("query", SUM + "fresh", "--published");
      assertThat(published.out()).containsExactly("{\"events\":10}");
      assertThat(published.err()).contains(note).doesNotContain("No realtime server");
      assertThat(remote("files", "fresh").err()).contains(note);
      assertThat(Ran.millrace(folder, "dump", "fresh", "--deep-storage", "deep").err())
          .contains(note);
      assertThat(Ran.millrace(folder, "query", SUM + "fresh", "--deep-storage", "deep").err())
          .contains(note);

      String token =
          Iterables.getOnlyElement(fleet.fleet().realtimeServers().alive().values()).token();
      assertThat(api.get("/millrace/v1/status").body())
          .contains("\"realtime\":{\"replicas\":1")
          .doesNotContain(token);
      assertThat(api.get("/druid/indexer/v1/supervisor/fresh/status").body())
          .contains("\"liveReplicas\":1");
    }
  }

  @Test
  void bashCompletesCommandsAndOptions() throws Exception {
    Path script =
        Files.write(folder.resolve("completion"), Ran.millrace(folder, "completion").out());
    String complete =
        "COMP_LINE=\"$*\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); source \"$0\"; _complete_millrace; echo ${COMPREPLY[@]}";

    assertThat(
            new ProcessBuilder(
                    "bash", "-c", complete, script.toString(), "millrace", "query", "--fo")
                .start()
                .inputReader()
                .readLine())
        .isEqualTo("--format");
  }

  private String query(String sql) throws Exception {
    HttpResponse<String> reply = api.send("POST", "/millrace/v1/query", sql);
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(400);
    return reply.body();
  }

  private Ran remote(String... arguments) throws IOException {
    return Ran.millrace(
        folder,
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--url", url(), "--token-file", folder.resolve("tokens/read")))
            .toArray());
  }

  private String url() {
    return "http://127.0.0.1:" + api.port();
  }
}
