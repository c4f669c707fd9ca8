package io.millrace.system.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.parser.ParserService;
import io.millrace.rollup.RollupService;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.millrace.system.fixtures.Replica;
import io.millrace.writer.WriterService;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PushTest {
  private static final String WRITE = "a-token-that-writes";
  private static final String PUSH = "a-token-that-pushes";
  private static final String READ = "a-token-that-reads";

  private InProcessFleet fleet;
  private Replica connector;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    Path tokens = Files.createDirectory(folder.resolve("tokens"));
    for (Map.Entry<String, String> role :
        Map.of("write", WRITE, "push", PUSH, "read", READ).entrySet()) {
      Files.writeString(tokens.resolve(role.getKey()), role.getValue());
    }
    fleet = new InProcessFleet(folder);
    connector =
        fleet.startWithConnectorApart(
            Map.of("MILLRACE_API_TOKENS_DIR", tokens.toString(), "MILLRACE_PUSH_BACKLOG_MIB", "4"));
    connector.api().awaitReady();
  }

  @AfterAll
  void stop() {
    connector.close();
    fleet.close();
  }

  @Test
  void everyKindOfBodyIsStoredAndABadEventIsKept() throws Exception {
    fleet.submitStream(spec("bodies", ",'serviceName':'firehose:bodies-1'"));
    String csv =
        "ts,id,site,litres\n%d,5,%s,%d\nnever,0,x,0\n"
            .formatted(Gauges.time(5), Gauges.site(5), Gauges.litres(5));

    assertThat(post("/v1/post/bodies", Gauges.events(0, 2).toString().getBytes(UTF_8)).body())
        .isEqualTo("{\"result\":{\"received\":2,\"sent\":2}}");
    assertThat(
            post(
                    "/v1/post/bodies",
                    gzip(Gauges.event(2) + "\n{broken\n" + Gauges.event(3)),
                    "Content-Encoding",
                    "gzip")
                .body())
        .isEqualTo("{\"result\":{\"received\":3,\"sent\":2}}");
    assertThat(
            post(
                    "/druid/worker/v1/chat/firehose:bodies-1/push-events",
                    lines(4, 5),
                    "Content-Type",
                    "application/json")
                .body())
        .isEqualTo("{\"eventCount\":1}");
    assertThat(
            post("/v1/post/bodies", csv.getBytes(UTF_8), "Content-Type", "text/csv; charset=utf-8")
                .statusCode())
        .isEqualTo(200);

    assertThat(fleet.awaitPublished("bodies", 8).rejected()).isEqualTo(2);
    fleet.published("bodies").assertHolds(LongStream.range(0, 6));
  }

  @Test
  void whatCannotBeTakenIsRefusedWholeWithItsCause() throws Exception {
    fleet.submitStream(spec("refusals", ""));
    String tooLarge = (Gauges.event(1) + "\n").repeat(120_000);

    assertThat(
            List.of(
                post("/v1/post/absent", lines(0, 1)),
                post("/v1/post/refusals", "not JSON".getBytes(UTF_8)),
                post(
                    "/v1/post/refusals",
                    ("[" + Gauges.event(0) + ",{oops}," + Gauges.event(2) + "]").getBytes(UTF_8)),
                post(
                    "/v1/post/refusals",
                    "ts,site1,weir".getBytes(UTF_8),
                    "Content-Type",
                    "text/csv"),
                post("/v1/post/refusals", lines(0, 1), "Content-Encoding", "gzip"),
                post("/v1/post/refusals", lines(0, 1), "Content-Encoding", "br"),
                post("/v1/post/refusals", gzip(tooLarge), "Content-Encoding", "gzip"),
                post("/v1/post/refusals", tooLarge.getBytes(UTF_8)),
                connector.api().send("POST", "/v1/post/refusals", Gauges.event(0)),
                connector.api().withToken(READ).send("POST", "/v1/post/refusals", Gauges.event(0))))
        .allSatisfy(reply -> assertThat(reply.body()).startsWith("{\"error\":"))
        .extracting(HttpResponse::statusCode)
        .containsExactly(404, 400, 400, 400, 400, 415, 413, 413, 401, 403);
    try (Socket dropped = new Socket("127.0.0.1", connector.api().port())) {
      dropped
          .getOutputStream()
          .write(
              "POST /v1/post/refusals HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: 9999\r\n\r\n%s\n"
                  .formatted(PUSH, Gauges.event(0))
                  .getBytes(UTF_8));
    }

    connector.api().withToken(WRITE).json("POST", "/v1/post/refusals", Gauges.event(1));
    assertThat(fleet.awaitPublished("refusals", 1).read()).isOne();
    fleet.published("refusals").assertHolds(LongStream.of(1));
  }

  @Test
  void aFullInboxAsksForPatienceUntilItIsRead() throws Exception {
    StreamSpec stream =
        (StreamSpec)
            fleet
                .fleet()
                .specs()
                .get(
                    fleet
                        .submitStream(spec("full", "").replaceFirst("\\{", "{\"suspended\":true,"))
                        .id());
    AtomicLong taken = new AtomicLong();

    HttpResponse<String> refusal =
        Checkout.eventually("a refusal")
            .until(
                () -> {
                  HttpResponse<String> reply =
                      post("/v1/post/full", lines(taken.get(), taken.get() + 20_000));
                  taken.addAndGet(reply.statusCode() == 200 ? 20_000 : 0);
                  return reply;
                },
                reply -> reply.statusCode() != 200);
    fleet.client().setState(stream, StreamSpec.RUNNING);

    assertThat(refusal.statusCode()).isEqualTo(429);
    assertThat(refusal.headers().firstValue("Retry-After")).contains("1");
    Checkout.eventually("room")
        .until(
            () -> post("/v1/post/full", lines(taken.get(), taken.get() + 1)).statusCode() == 200);
    fleet.awaitPublished("full", taken.get() + 1);
    fleet.published("full").assertHolds(LongStream.rangeClosed(0, taken.get()));
  }

  @Test
  void throughAKillNothingThatWasAcknowledgedIsLostAndNoRetryCountsTwice() throws Exception {
    fleet.submitStream(spec("killed", ""));
    int batches = 300;
    AtomicInteger acknowledged = new AtomicInteger();
    CompletableFuture<Void> sender =
        CompletableFuture.runAsync(
            () ->
                IntStream.range(0, batches)
                    .forEach(
                        batch -> {
                          send(batch);
                          acknowledged.incrementAndGet();
                        }));
    Checkout.eventually("a third")
        .pollInterval(Duration.ofMillis(5))
        .until(() -> acknowledged.get() > batches / 3);

    connector.kill();
    long owed = 100L * acknowledged.get();
    fleet.awaitPublished("killed", owed);
    assertThat(fleet.published("killed").ids())
        .containsAll(LongStream.range(owed - 300, owed).boxed().toList());
    fleet.restart(new ParserService(), new RollupService(), new WriterService());
    connector.start();
    sender.join();
    IntStream.rangeClosed(0, batches).forEach(this::send);

    Checkout.eventually("all to be parsed")
        .until(
            () ->
                StreamOffsets.lag(
                        fleet
                            .fleet()
                            .streamOffsets()
                            .places(List.of(fleet.fleet().specs().stream("killed").orElseThrow()))
                            .get(PipelineId.stream("killed")))
                    == 0);
    fleet.awaitPublished("killed", 100L * (batches + 1));
    fleet.published("killed").assertHolds(LongStream.range(0, 100L * (batches + 1)));
  }

  @Test
  void aKeyThatComesAgainWithAnotherBodyIsRefused() throws Exception {
    fleet.submitStream(spec("reused", ""));

    assertThat(
            List.of(
                post("/v1/post/reused", lines(0, 1), "Idempotency-Key", "a"),
                post("/v1/post/reused", lines(1, 2), "Idempotency-Key", "a"),
                post("/v1/post/reused", lines(0, 1), "Idempotency-Key", "a"),
                post("/v1/post/reused", lines(1, 2), "Idempotency-Key", "b")))
        .extracting(HttpResponse::statusCode)
        .containsExactly(200, 422, 200, 200);
    assertThat(fleet.awaitPublished("reused", 2).rejected()).isZero();
    fleet.published("reused").assertHolds(LongStream.range(0, 2));
  }

  @Test
  void aKeyIsForgottenOnceItsWindowHasPassed() throws Exception {
    fleet.submitStream(spec("window", ",'idWindow':'PT0.5S'"));
    AtomicLong sent = new AtomicLong();

    Checkout.eventually("the event to count again")
        .until(
            () -> {
              post(
                  "/v1/post/window",
                  lines(0, 1),
                  "X-Firehose-Producer-Id",
                  "weir",
                  "X-Firehose-Producer-Seq",
                  "1");
              sent.incrementAndGet();
              return fleet.client().ledger("window").orElseThrow().read() > 1;
            });

    assertThat(fleet.client().ledger("window").orElseThrow().read()).isLessThan(sent.get());
  }

  private void send(int batch) {
    Checkout.eventually("batch " + batch)
        .pollDelay(Duration.ZERO)
        .until(
            () ->
                post(
                            "/v1/post/killed",
                            lines(100L * batch, 100L * (batch + 1)),
                            "Idempotency-Key",
                            "batch " + batch)
                        .statusCode()
                    == 200);
  }

  private HttpResponse<String> post(String path, byte[] body, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        connector
            .api()
            .withToken(PUSH)
            .request(path)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    return connector.api().send(headers.length == 0 ? request : request.headers(headers));
  }

  private static byte[] lines(long from, long to) {
    return String.join("\n", Gauges.events(from, to)).getBytes(UTF_8);
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private static String spec(String datasource, String more) {
    return Gauges.spec("push", datasource, false, "'type':'push'" + more, "");
  }
}
