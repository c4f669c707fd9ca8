package io.millrace.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.catalog.Positions;
import io.millrace.catalog.SegmentFile;
import io.millrace.columns.Json;
import io.millrace.control.RowStats;
import io.millrace.fleet.protocol.OffsetMove;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.spec.Redaction;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * Druid's API and the commands that call it, on two replicas of the control service that take
 * turns.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DruidApiTest {
  private static final String INDEXER = "/druid/indexer/v1";
  private static final String COORDINATOR = "/druid/coordinator/v1";

  private Path folder;
  private InProcessFleet fleet;
  private List<Replica> controls;
  private int calls;

  @BeforeAll
  void start(@TempDir Path temporary) {
    folder = temporary;
    fleet = new InProcessFleet(folder);
    fleet.startAll();
    controls = Stream.generate(() -> fleet.control()).limit(2).toList();
    controls.forEach(control -> control.api().awaitReady());
  }

  @AfterAll
  void stop() {
    controls.forEach(Replica::close);
    fleet.close();
  }

  @Test
  void aTaskIsKnownByItsOwnIdFromSubmissionToReport() throws Exception {
    String spec =
        job("tasks", Stream.concat(Gauges.events(1, 4).stream(), Stream.of("not json")).toList())
            .replaceFirst("\\{", "{\"id\":\"mine 1\",");

    assertThat(call("POST", INDEXER + "/task", spec).path("task").asText()).isEqualTo("mine 1");
    assertThat(refusal("POST", INDEXER + "/task", spec))
        .isEqualTo("400 Task[mine 1] already exists");

    assertThat(finished("mine%201").path("duration").asLong()).isPositive();
    JsonNode report =
        get(INDEXER + "/task/mine%201/reports").at("/ingestionStatsAndErrors/payload");
    assertThat(report.path("ingestionState").asText()).isEqualTo("COMPLETED");
    assertThat(Json.read(Json.write(report.at("/rowStats/buildSegments")), RowStats.class))
        .extracting(RowStats::processed, RowStats::unparseable)
        .containsExactly(3L, 1L);
    assertThat(api().get(INDEXER + "/task/mine%201/log?offset=-8").body()).isEqualTo("SUCCESS\n");
    assertThat(get(INDEXER + "/task/mine%201").at("/payload/spec/dataSchema/dataSource").asText())
        .isEqualTo("tasks");
    assertThat(
            get(INDEXER + "/tasks?state=complete&datasource=tasks&type=index_parallel")
                .findValuesAsText("id"))
        .containsExactly("mine 1");
    assertThat(get(INDEXER + "/runningTasks?datasource=tasks")).isEmpty();
    assertThat(call("POST", INDEXER + "/taskStatus", "[\"mine 1\"]").at("/mine 1/status").asText())
        .isEqualTo("SUCCESS");
    assertThat(get(COORDINATOR + "/loadstatus").path("tasks").asDouble()).isEqualTo(100);
    assertThat(refusal("POST", INDEXER + "/task/nope/shutdown", "")).startsWith("404");
    assertThat(refusal("GET", INDEXER + "/tasks?state=nope", "")).startsWith("400");
  }

  @Test
  void segmentsAreCompactedDroppedRestoredAndKilled() throws Exception {
    perform(
        job("life", Gauges.events(0, 700))
            .replace("\"tuningConfig\":{}", "\"tuningConfig\":{\"maxRowsPerSegment\":100}"));
    assertThat(segments("life")).hasSize(9);

    perform("{'type':'compact','dataSource':'life','interval':'2024/2026'}");
    assertThat(segments("life")).hasSize(4);
    perform(
        "{'type':'compact','dataSource':'life','ioConfig':{'inputSpec':{'type':'interval','interval':'2024/2026'}},'granularitySpec':{'segmentGranularity':'day'}}");
    assertThat(get(COORDINATOR + "/datasources/life/intervals")).hasSize(2);
    fleet.published("life").assertHolds(LongStream.range(0, 700));

    String late = "{\"interval\":\"2024-12-31/2025-01-01T12\"}";
    assertThat(
            call("POST", INDEXER + "/datasources/life/markUnused", late)
                .path("numChangedSegments")
                .asInt())
        .isEqualTo(1);
    fleet.published("life").assertHolds(LongStream.range(0, 700).filter(id -> id % 7 != 0));
    assertThat(
            call("POST", COORDINATOR + "/datasources/life/markUsed", late)
                .path("numChangedSegments")
                .asInt())
        .isEqualTo(1);
    call(
        "POST",
        COORDINATOR + "/rules/life",
        "[{\"type\":\"loadByInterval\",\"interval\":\"2024/2025\"},{\"type\":\"dropForever\"}]");
    perform("{'type':'kill','dataSource':'life','interval':'2024/2026'}");

    fleet.published("life").assertHolds(LongStream.range(0, 700).filter(id -> id % 7 == 0));
    assertThat(SegmentFile.stored(fleet.fleet().storage(), "life")).hasSize(1);
    assertThat(
            get(COORDINATOR + "/datasources/life/segments/" + segments("life").get(0).asText())
                .at("/metadata/loadSpec/path")
                .asText())
        .endsWith("index.zip");
    assertThat(refusal("POST", COORDINATOR + "/rules/life", "[{\"type\":\"dropByPeriod\"}]"))
        .contains("400", "needs a period");
    assertThat(List.of(get(INDEXER + "/isLeader").path("leader"), get("/status/health")))
        .allMatch(JsonNode::booleanValue);
    assertThat(
            call("DELETE", COORDINATOR + "/datasources/life", "")
                .path("numChangedSegments")
                .asInt())
        .isEqualTo(1);
    assertThat(
            call("POST", COORDINATOR + "/datasources/life", "").path("numChangedSegments").asInt())
        .isEqualTo(1);
    assertThat(api().get(COORDINATOR + "/datasources/nope").statusCode()).isEqualTo(204);
  }

  @Test
  void aSupervisorIsSuspendedMovedResumedAndTerminated() throws Exception {
    String topic = fleet.newTopic(1);
    String path = INDEXER + "/supervisor/steered";
    call(
        "POST",
        INDEXER + "/supervisor",
        Gauges.streamSpec("steered", topic, InProcessFleet.servers(), false, "")
            .replaceFirst("\\{", "{\"context\":{\"token\":\"hunter2\"},"));
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 10));
    fleet.awaitLedger("steered", ledger -> ledger.read() == 10);
    assertThat(call("POST", path + "/publish", "").path("commit").asLong()).isPositive();
    fleet.published("steered").assertHolds(LongStream.range(0, 10));
    assertThat(
            api().send("POST", path + "/taskGroups/handoff", "{\"taskGroupIds\":[0]}").statusCode())
        .isEqualTo(200);
    assertThat(refusal("POST", path + "/taskGroups/handoff", "{}")).startsWith("400");
    assertThat(refusal("POST", INDEXER + "/supervisor/nope/publish", "")).startsWith("404");

    assertThat(call("POST", path + "/suspend", "").path("suspended").asBoolean()).isTrue();
    assertThat(refusal("POST", path + "/suspend", ""))
        .isEqualTo("400 [steered] is already suspended");
    String reset =
        "{'type':'kafka','partitions':{'type':'end','stream':'%s','partitionOffsetMap':{'0':%d}}}"
            .replace('\'', '"');
    call("POST", path + "/resetOffsets", reset.formatted(topic, 10));
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(10, 30));
    assertThat(get(path + "/status").at("/payload/aggregateLag").asLong()).isEqualTo(20);
    assertThat(refusal("POST", path + "/resetOffsets", reset.formatted(topic, 31)))
        .isEqualTo("400 partition 0 has the offsets 0 to 30");
    call("POST", path + "/resetOffsets", reset.formatted(topic, 25));
    call("POST", path + "/resume", "");
    fleet.awaitPublished("steered", 15);

    fleet
        .published("steered")
        .assertHolds(LongStream.concat(LongStream.range(0, 10), LongStream.range(25, 30)));
    assertThat(get(path + "/status").at("/payload/activeTasks/0/startingOffsets/0").asLong())
        .isEqualTo(30);
    assertThat(get(path + "/stats").findPath("totals").at("/buildSegments/processed").asLong())
        .isEqualTo(15);
    assertThat(get(INDEXER + "/supervisor?full").findValuesAsText("state"))
        .containsExactly("RUNNING");
    call("POST", path + "/terminate", "");
    assertThat(refusal("GET", path + "/status", "")).startsWith("404");
    assertThat(get(path + "/history").findValuesAsText("type"))
        .startsWith("NoopSupervisorSpec", "kafka");
    assertThat(get(path + "/history").toString() + fleet.catalog("steered").specs())
        .contains(Redaction.HIDDEN)
        .doesNotContain("hunter2");
  }

  @Test
  void aMoveThatACrashCutShortIsFinishedOnceAndItsStreamResumed() throws Exception {
    String topic = fleet.newTopic(1);
    Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 10));
    PipelineId id =
        fleet
            .submitStream(
                Gauges.streamSpec("moved", topic, InProcessFleet.servers(), false, "")
                    .replaceFirst("\\{", "{\"suspended\":true,"))
            .id();
    StreamSpec stream = fleet.fleet().specs().stream(id.datasource()).orElseThrow();
    Positions to =
        fleet.fleet().streamOffsets().inputs(List.of(stream)).get(0).positions(Map.of(0, 7L));

    fleet.client().setState(stream, new OffsetMove(List.of(to), true, "crashed", 0));

    fleet.awaitPublished("moved", 3);
    fleet.published("moved").assertHolds(LongStream.range(7, 10));
    call("POST", INDEXER + "/supervisor/moved/terminate", "");
  }

  @Test
  void theSamplerPairsEachEventWithItsRowAndStaysInsideTheRules() throws Exception {
    List<String> events =
        List.of(
            Gauges.event(1),
            "not json",
            "{\"site\":\"no time\"}",
            Gauges.event(2).replace("site62", "test"));
    String topic = fleet.newTopic(1);
    Gauges.produce(InProcessFleet.servers(), topic, events);

    for (String spec :
        List.of(
            job("sampled", events),
            Gauges.streamSpec("sampled", topic, InProcessFleet.servers(), false, ""))) {
      JsonNode sample = call("POST", INDEXER + "/sampler", spec);

      assertThat(List.of(sample.path("numRowsRead").asInt(), sample.path("numRowsIndexed").asInt()))
          .containsExactly(4, 1);
      assertThat(sample.at("/data/0").toString())
          .isEqualTo(
              "{\"input\":"
                  + events.get(0)
                  + ",\"parsed\":{\"__time\":1735689600000,\"site\":\"site31\",\"id\":1,\"count\":1,\"litres\":17}}");
      assertThat(sample.findValues("unparseable")).hasSize(2);
    }
    String ofEmptyTopic =
        Gauges.streamSpec("sampled", fleet.newTopic(1), InProcessFleet.servers(), false, "")
            .replaceFirst("\\{", "{\"samplerConfig\":{\"timeoutMs\":1000},");
    // On a busy machine, the time can run out before the broker has said that it is empty.
    Checkout.eventually("an empty sample")
        .until(
            () ->
                call("POST", INDEXER + "/sampler", ofEmptyTopic).path("numRowsRead").asInt(-1)
                    == 0);
    assertThat(
            refusal(
                "POST",
                INDEXER + "/sampler",
                Gauges.batchSpec("sampled", Checkout.ROOT.resolve("README.md"), false, false, "")))
        .contains("400", "file-roots");
    assertThat(
            refusal(
                "POST",
                INDEXER + "/sampler",
                Gauges.streamSpec(
                    "sampled",
                    fleet.fleet().topics().name(Topic.SPECS),
                    InProcessFleet.servers(),
                    false,
                    "")))
        .contains("400", "own topics");
  }

  @Test
  void theCommandsCallTheSameApi() throws Exception {
    Path spec =
        Files.writeString(folder.resolve("spec.json"), job("commands", Gauges.events(1, 7)));

    assertThat(millrace("submit", spec)).contains("read 6 = stored 6", "wrote 6 rows in 1 segment");
    assertThat(millrace("drop", "commands", "2025-01-01/2025-01-02"))
        .contains("hid 6 rows in 1 segment");
    assertThat(millrace("catalog", "show", "commands")).contains("\"kind\": \"drop\"");
    assertThat(millrace("rollback", "commands")).contains("restored 1 segment");
    assertThat(millrace("verify", "commands")).contains("checked 1 file with 6 rows");
    assertThat(
            get("/q/openapi?format=json")
                .path("paths")
                .has(INDEXER + "/supervisor/{id}/resetOffsets"))
        .isTrue();
    assertThat(api().get("/q/swagger-ui/").body()).contains("/q/openapi");
  }

  private String millrace(Object... arguments) throws Exception {
    ProcessBuilder command = Checkout.command("millrace", arguments).redirectErrorStream(true);
    command.environment().put("MILLRACE_URL", "http://127.0.0.1:" + api().port());
    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private String job(String datasource, List<String> events) throws IOException {
    return Gauges.batchSpec(
        datasource, Files.write(folder.resolve(datasource + ".json"), events), false, false, "");
  }

  private void perform(String task) throws Exception {
    assertThat(
            finished(call("POST", INDEXER + "/task", task.replace('\'', '"')).path("task").asText())
                .path("errorMsg")
                .textValue())
        .isNull();
  }

  private JsonNode finished(String task) {
    return Checkout.eventually("the task")
        .until(
            () -> get(INDEXER + "/task/" + task + "/status").path("status"),
            status -> !status.path("statusCode").asText().equals("RUNNING"));
  }

  private JsonNode segments(String datasource) throws Exception {
    return get(COORDINATOR + "/datasources/" + datasource + "/segments");
  }

  private JsonNode get(String path) throws Exception {
    return call("GET", path, "");
  }

  private JsonNode call(String method, String path, String body) throws Exception {
    return api().json(method, path, body);
  }

  private String refusal(String method, String path, String body) throws Exception {
    HttpResponse<String> reply = api().send(method, path, body);
    return reply.statusCode()
        + " "
        + Json.read(reply.body().getBytes(UTF_8), JsonNode.class).path("error").asText();
  }

  private Api api() {
    return controls.get(calls++ % controls.size()).api();
  }
}
