package io.millrace.system.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.BaseEncoding;
import io.millrace.control.ControlService;
import io.millrace.control.History;
import io.millrace.control.Rates;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.Topic;
import io.millrace.parser.ParserService;
import io.millrace.rollup.RollupService;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import io.millrace.writer.WriterService;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The control service as a process of its own. */
class ControlTest {
  private static final String WRITE = "write-token-0123456789";
  private static final String READ = "read-token-0123456789";

  @TempDir private Path folder;

  @Test
  void itDoesNotStartBeyondLoopbackWithoutTokens() throws IOException {
    try (Replica control = control(Map.of("QUARKUS_HTTP_HOST", "0.0.0.0"))) {
      assertThat(control.process().onExit()).succeedsWithin(Duration.ofMinutes(1));
      assertThat(control.process().exitValue()).isNotZero();
      assertThat(control.log()).contains("cannot listen on 0.0.0.0 without tokens");
    }
  }

  @Test
  void withoutTokensItAnswersOnlyUnderALoopbackName() throws IOException {
    try (Replica control = control(Map.of())) {
      control.api().awaitReady();

      assertThat(statusLine(control, "localhost")).contains("200");
      assertThat(statusLine(control, "rebound.example")).contains("403");
    }
  }

  @Test
  void tokensDecideWhoReadsAndWhoWritesAndSecretsStayOut() throws Exception {
    Path tokens = Files.createDirectory(folder.resolve("tokens"));
    Files.writeString(tokens.resolve("write"), WRITE + "\n");
    Files.writeString(tokens.resolve("read"), READ);
    try (InProcessFleet fleet = new InProcessFleet(folder);
        Replica control =
            control(
                Map.of(
                    "MILLRACE_API_TOKENS_DIR",
                    tokens.toString(),
                    "MILLRACE_NAME",
                    fleet.fleet().settings().name()))) {
      Api api = control.api();
      api.awaitReady();
      String spec =
          spec("weir")
              .replace(
                  "\"bootstrap.servers\"",
                  "\"ssl.key.password\":\"hunter2\",\"bootstrap.servers\"");

      assertThat(api.submit("supervisor", spec).headers().firstValue("WWW-Authenticate"))
          .contains("Basic realm=\"millrace\"");
      assertThat(api.withToken(WRITE + "x").get("/millrace/v1/lag").statusCode()).isEqualTo(401);
      assertThat(api.withToken(READ).submit("supervisor", spec).statusCode()).isEqualTo(403);
      assertThat(api.withToken(WRITE).submit("supervisor", spec).body())
          .contains("\"id\":\"weir\"")
          .doesNotContain("hunter2");
      assertThat(
              api.withToken(WRITE)
                  .submit("supervisor", spec.replace("\"hunter2\"", "hunter2"))
                  .body())
          .contains("not JSON")
          .doesNotContain("hunter2");
      String basic = "Basic " + BaseEncoding.base64().encode(("anyone:" + READ).getBytes(UTF_8));
      assertThat(
              api.send(api.request("/millrace/v1/lag").header("Authorization", basic)).statusCode())
          .isEqualTo(200);
      Files.writeString(tokens.resolve("read"), "");
      assertThat(api.withToken(READ).get("/millrace/v1/lag").statusCode()).isEqualTo(401);
      assertThat(fleet.read(Topic.SPECS, 1).get(0).value())
          .asString(UTF_8)
          .contains("weir")
          .doesNotContain("hunter2");
      assertThat(control.log()).doesNotContain("hunter2", WRITE);
    }
  }

  @Test
  void theSpecsFolderStartsSuspendsAndResumesStreamsAndABrokenOneStopsNoOther() throws Exception {
    Path specs = Files.createDirectory(folder.resolve("specs"));
    Files.writeString(specs.resolve("broken.json"), "{}");
    Files.writeString(
        specs.resolve("waiting.json"), Gauges.streamSpec("waiting", "no-such-topic", "", true, ""));
    try (InProcessFleet fleet = new InProcessFleet(folder, Map.of("specs-dir", specs.toString()))) {
      String topic = fleet.newTopic(1);
      Path weir =
          Files.writeString(
              specs.resolve("weir.json"), Gauges.streamSpec("weir", topic, "", true, ""));
      Runnable restart =
          () ->
              fleet.restart(
                  new ControlService(new Rates(), new History()),
                  new ParserService(),
                  new RollupService(),
                  new WriterService());
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(0, 10));
      restart.run();
      fleet.awaitPublished("weir", 10);
      fleet.awaitProblem("spec broken.json: refused");

      Path parked = Files.move(weir, folder.resolve("weir.json"));
      fleet.restart(new ControlService(new Rates(), new History()));
      Checkout.eventually("the suspension")
          .until(
              () ->
                  fleet.fleet().specs().activeStreams().stream()
                      .map(StoredSpec::id)
                      .toList()
                      .equals(List.of(PipelineId.stream("waiting"))));
      Gauges.produce(InProcessFleet.servers(), topic, Gauges.events(10, 20));
      Files.move(parked, weir);
      fleet.restart(new ControlService(new Rates(), new History()));
      Checkout.eventually("the lag")
          .until(
              () ->
                  fleet
                          .fleet()
                          .metrics()
                          .get("millrace.lag")
                          .tags("datasource", "weir", "stage", "parser")
                          .gauge()
                          .value()
                      == 10);
      restart.run();

      fleet.awaitPublished("weir", 20);
      fleet.published("weir").assertHolds(LongStream.range(0, 20));
    }
  }

  private static String spec(String datasource) {
    return Gauges.streamSpec(datasource, "unused", InProcessFleet.servers(), true, "");
  }

  private Replica control(Map<String, String> settings) {
    return new Replica("control-service", InProcessFleet.servers(), folder, settings);
  }

  /** Java's HTTP client does not let a caller choose the Host header. */
  private static String statusLine(Replica control, String host) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), control.api().port())) {
      socket
          .getOutputStream()
          .write(
              ("GET /millrace/v1/lag HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8)
          .lines()
          .findFirst()
          .orElseThrow();
    }
  }
}
