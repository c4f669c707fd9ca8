package io.millrace.system.peon;

import static io.millrace.system.peon.Peon.body;
import static io.millrace.system.peon.Peon.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.druid.query.Encoding;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.EmbeddedZooKeeper;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a Broker and a Coordinator ask of a replica, over HTTP. */
class PeonEndpointsTest {
  private static final String COUNT =
      "'queryType':'timeseries','granularity':'all','aggregations':[{'type':'count','name':'rows'}]";
  private static final String SCAN = "'queryType':'scan','resultFormat':'list'";

  /** Their answer to a scan is larger than the buffers of a connection. */
  private static final int MANY_ROWS = 1_000_000;

  @TempDir private Path folder;
  private EmbeddedZooKeeper zooKeeper;
  private Peon peon;

  @BeforeEach
  void start() throws Exception {
    zooKeeper = new EmbeddedZooKeeper(folder);
    peon =
        new Peon(
            folder, Map.of("druid.zookeeper", zooKeeper.address(), "realtime.query-threads", "2"));
  }

  @AfterEach
  void stop() {
    peon.close();
    zooKeeper.close();
  }

  @Test
  void aLongPollIsAnsweredByTheNextChange() throws Exception {
    JsonNode empty = body(peon.poll(null).join());
    assertThat(empty.path("requests")).isEmpty();
    var waiting = peon.poll(empty);
    String idle = Peon.INVENTORY + "?timeout=50&counter=0&hash=" + empty.at("/counter/hash");
    assertThat(peon.send(peon.request(idle)).statusCode()).isEqualTo(204);
    assertThat(waiting).isNotDone();

    peon.add(3, 10);

    assertThat(waiting.join().headers().firstValue("Content-Type"))
        .contains(Encoding.SMILE.contentType());
    assertThat(body(waiting.join()).path("requests"))
        .containsExactly(
            json(
                """
        {'action':'load','dataSource':'gauges','interval':'1970-01-01T00:00:00.000Z/1970-01-01T01:00:00.000Z',
         'version':'v1','shardSpec':{'type':'numbered','partitionNum':3,'partitions':2},'binaryVersion':9,'size':0}"""),
            json(
                """
        {'action':'schema','segmentSchemas':{'segmentSchemaList':[{'dataSource':'gauges',
         'segmentId':'gauges_1970-01-01T00:00:00.000Z_1970-01-01T01:00:00.000Z_v1_3','delta':false,'numRows':10,
         'newColumns':['__time','level'],'updatedColumns':[],'columnTypeMap':{'__time':'LONG','level':'LONG'}}]}}"""));
    assertThat(
            body(peon.poll(json("{'counter':{'counter':0,'hash':-5}}")).join())
                .path("resetCounter")
                .asBoolean())
        .isTrue();
    assertThat(peon.send(peon.request(Peon.INVENTORY + "?counter=x")).statusCode()).isEqualTo(400);
  }

  @Test
  void aReplicaLeavesOnlyWhenDruidHasSeenItsSegmentsGo() throws Exception {
    long position = peon.add(0, 10);
    peon.druid().join();
    Checkout.eventually("the node").until(() -> !zooKeeper.peons().isEmpty());
    JsonNode all = body(peon.poll(null).join());
    assertThat(peon.druid().isDiscoverable()).isFalse();
    assertThat(peon.druid().isFetched(position)).isFalse();
    var waiting = peon.poll(all);
    Checkout.eventually("discovery").until(peon.druid()::isDiscoverable);
    assertThat(peon.druid().isFetched(position)).isTrue();

    CompletableFuture<Void> left =
        CompletableFuture.runAsync(peon.druid()::leave, task -> new Thread(task).start());
    JsonNode dropped = body(waiting.join());
    assertThat(dropped.findValuesAsText("action")).containsExactly("drop");
    assertThat(zooKeeper.peons()).containsExactly(peon.address());
    var unused = peon.poll(dropped);
    left.join();

    assertThat(zooKeeper.peons()).isEmpty();
    assertThat(peon.druid().isDiscoverable()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void aQueryCatchesUpOnceAndNamesTheSegmentsThatAreMissing(Encoding encoding) throws Exception {
    peon.add(0, 10);
    peon.add(1, 5);
    peon.add(2, 100);
    AtomicInteger catchUps = new AtomicInteger();
    peon.catchUp = catchUps::incrementAndGet;

    HttpResponse<byte[]> reply = peon.send(query(encoding, COUNT, 0, 1, 7));

    assertThat(reply.headers().firstValue("Content-Type")).contains(encoding.contentType());
    assertThat(body(reply).at("/0/result/rows").asInt()).isEqualTo(15);
    assertThat(
            json(reply.headers().firstValue("X-Druid-Response-Context").orElseThrow())
                .findValuesAsText("part"))
        .containsExactly("7");
    assertThat(catchUps).hasValue(1);
    awaitQueries("ok", 1);
  }

  @Test
  void aFailureIsToldAsDruidTellsIt() throws Exception {
    peon.add(0, 10);
    peon.catchUp =
        () -> {
          throw new IllegalStateException("the topics cannot be read");
        };

    HttpResponse<byte[]> failed = peon.send(query(Encoding.SMILE, COUNT, 0));
    assertThat(failed.statusCode()).isEqualTo(500);
    assertThat(body(failed).path("errorMessage").asText()).contains("the topics cannot be read");
    assertThat(peon.send(peon.post("/druid/v2", "{".getBytes(UTF_8))).statusCode()).isEqualTo(400);
    assertThat(peon.send(peon.post("/druid/v2", new byte[(32 << 20) + 1])).statusCode())
        .isEqualTo(413);
    assertThat(
            peon.send(
                    peon.request("/druid/v2")
                        .POST(
                            HttpRequest.BodyPublishers.ofInputStream(InputStream::nullInputStream)))
                .statusCode())
        .isEqualTo(411);
    awaitQueries("failed", 4);
  }

  @Test
  void theCoordinatorIsAnsweredWhileEveryQueryHangs() throws Exception {
    peon.add(0, 10);
    CountDownLatch stuck = new CountDownLatch(1);
    peon.catchUp = () -> Uninterruptibles.awaitUninterruptibly(stuck);
    HttpRequest.Builder count = query(Encoding.SMILE, COUNT, 0);
    var replies = Stream.generate(() -> peon.begin(count)).limit(260).toList();
    awaitQueries("failed", 4);

    assertThat(body(peon.send(peon.request(Peon.CAPABILITIES))))
        .isEqualTo(json("{'numLoadingThreads':1,'numTurboLoadingThreads':1}"));
    assertThat(body(peon.send(peon.request("/status/health"))).asBoolean()).isTrue();
    assertThat(body(peon.poll(null).join()).path("requests")).isNotEmpty();
    assertThat(body(peon.send(count)).path("error").asText()).isEqualTo("Query capacity exceeded");

    stuck.countDown();
    assertThat(
            replies.stream()
                .collect(
                    Collectors.groupingBy(
                        reply -> reply.join().statusCode(), Collectors.counting())))
        .isEqualTo(Map.of(200, 256L, 429, 4L));
    assertThat(peon.send(count).statusCode()).isEqualTo(200);
  }

  @Test
  void aLongAnswerWaitsForItsReaderAndIsCutOffIfItIsCancelled() throws Exception {
    peon.add(0, MANY_ROWS);
    HttpRequest scan = query(Encoding.JSON, SCAN, 0).build();
    try (InputStream answer =
        peon.client.send(scan, HttpResponse.BodyHandlers.ofInputStream()).body()) {
      assertThat(new String(answer.readAllBytes(), UTF_8))
          .contains(":" + (MANY_ROWS - 1) + "}")
          .endsWith("]");
    }
    try (InputStream answer =
        peon.client.send(scan, HttpResponse.BodyHandlers.ofInputStream()).body()) {
      assertThat(peon.send(peon.request("/druid/v2/survey").DELETE()).statusCode()).isEqualTo(202);
      awaitQueries("failed", 1);
      assertThatThrownBy(answer::readAllBytes).isInstanceOf(IOException.class);
    }
    // A reader that goes away gives its thread back.
    peon.client.send(scan, HttpResponse.BodyHandlers.ofInputStream()).body().close();
    awaitQueries("failed", 2);
    awaitQueries("ok", 1);
  }

  @Test
  void whatElseDruidSendsToItsServersIsAnswered() throws Exception {
    assertThat(body(peon.send(peon.request("/status"))).has("modules")).isTrue();
    assertThat(body(peon.send(peon.request("/status/properties")))).isEmpty();
    assertThat(
            peon.send(
                    peon.post(
                        "/druid-ext/basic-security/authentication/listen/basic", new byte[1 << 20]))
                .statusCode())
        .isEqualTo(200);
    assertThat(
            peon.send(peon.post("/druid/listen/v1/lookups/updates", new byte[1 << 20]))
                .statusCode())
        .isEqualTo(404);
    assertThat(peon.send(peon.request("/druid/v2/unknown").DELETE()).statusCode()).isEqualTo(202);
  }

  private HttpRequest.Builder query(Encoding encoding, String fields, int... partitions)
      throws IOException {
    String segments =
        Arrays.stream(partitions)
            .mapToObj(each -> "{'itvl':'%s','ver':'v1','part':%d}".formatted(Peon.HOUR, each))
            .collect(Collectors.joining(","));
    JsonNode query =
        json(
            "{%s,'dataSource':'gauges','context':{'queryId':'survey','finalize':false},'intervals':{'type':'segments','segments':[%s]}}"
                .formatted(fields, segments));
    return peon.post("/druid/v2/", encoding.write(query))
        .header("Content-Type", encoding.contentType());
  }

  private void awaitQueries(String outcome, int count) {
    Checkout.eventually("queries to be counted")
        .untilAsserted(
            () ->
                assertThat(
                        peon.metrics
                            .counter("millrace.realtime.queries", "outcome", outcome)
                            .count())
                    .isEqualTo(count));
  }
}
