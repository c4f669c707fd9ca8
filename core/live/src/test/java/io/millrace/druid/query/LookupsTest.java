package io.millrace.druid.query;

import static io.millrace.druid.query.LiveTable.FIRST;
import static io.millrace.druid.query.LiveTable.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.ingest.Ingested;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupsTest {
  private static final String NAMES =
      "[{'events':[['DE','Germany'],['AT','Germany']]},{'events':[['FR',null],['','Nowhere']]}]";
  private static final String BY_MACRO =
      "'dimensions':['v'],'virtualColumns':[{'type':'expression','name':'v','expression':'lookup(country, `names`)','outputType':'STRING'}]";

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<URI> addresses = new ArrayList<>();
  private volatile Instant now = Instant.EPOCH;
  private volatile int status = 200;
  private volatile String reply = NAMES;
  private HttpServer broker;
  private LiveTable table;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    broker = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    broker.createContext("/druid/v2/", this::answer);
    broker.start();
    addresses.add(URI.create("http://127.0.0.1:" + broker.getAddress().getPort()));
    InstantSource time = () -> now;
    table =
        new LiveTable(
            folder,
            "'dimensionsSpec':{'dimensions':['country']}",
            new Brokers(
                () -> addresses, Files.writeString(folder.resolve("login"), "druid:secret\n")),
            time.withZone(ZoneOffset.UTC));
    for (String country : List.of("'DE'", "'DE'", "'AT'", "'FR'", "'JP'", "''", "null")) {
      table.add(FIRST, List.of("{'ts':%d,'country':%s}".formatted(FIRST.start(), country)));
    }
  }

  private void answer(HttpExchange call) throws IOException {
    try (call) {
      requests.add(
          call.getRequestHeaders().getFirst("Authorization")
              + " "
              + Encoding.JSON
                  .read(call.getRequestBody().readAllBytes())
                  .at("/dataSource/lookup")
                  .asText());
      call.getResponseHeaders().add("Location", "/druid/v2/again");
      call.sendResponseHeaders(status, 0);
      call.getResponseBody().write(Ingested.json(reply).getBytes(UTF_8));
    }
  }

  @AfterEach
  void stop() {
    table.close();
    broker.stop(0);
  }

  /** The rows of each value. */
  private JsonNode count(String fields) {
    return table.ask(
        "'queryType':'groupBy','aggregations':[{'type':'count','name':'n'}],'context':{'resultAsArray':true},"
            + fields);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      'dimensions':['v'],'virtualColumns':[{'type':'expression','name':'v','expression':'lookup(country, `names`, `?`)','outputType':'STRING'}] | [['?',3],['Germany',3],['Nowhere',1]]
      'dimensions':[{'type':'lookup','dimension':'country','outputName':'v','name':'names'}] | [[null,3],['Germany',3],['Nowhere',1]]
      'dimensions':[{'type':'extraction','dimension':'country','outputName':'v','extractionFn':{'type':'registeredLookup','lookup':'names','retainMissingValue':true}}] | [[null,1],['FR',1],['Germany',3],['JP',1],['Nowhere',1]]
      'dimensions':['country'],'filter':{'type':'selector','dimension':'country','value':'Germany','extractionFn':{'type':'registeredLookup','lookup':'names'}} | [['AT',1],['DE',2]]
      'dimensions':['country'],'filter':{'type':'in','dimension':'country','values':[null],'extractionFn':{'type':'registeredLookup','lookup':'names'}} | [[null,1],['FR',1],['JP',1]]
      """)
  void nullAndMissingKeysAreTreatedAsInDruid(String fields, String expected) {
    assertThat(count(fields)).isEqualTo(json(expected));
  }

  @Test
  void joinsGoBothWays() {
    String join =
        """
        'dataSource':{'type':'join','left':'test','right':{'type':'lookup','lookup':'names'},'rightPrefix':'j.',
          'condition':'country == \\'j.k\\'','joinType':'LEFT'},""";

    assertThat(count(join + "'dimensions':['j.v']"))
        .isEqualTo(json("[[null,3],['Germany',3],['Nowhere',1]]"));
    assertThat(
            count(
                join
                    + "'dimensions':['country'],'filter':{'type':'selector','dimension':'j.v','value':'Germany'}"))
        .isEqualTo(json("[['AT',1],['DE',2]]"));
  }

  @Test
  void aLookupIsReadOnceWithTheLoginAndAgainInTheBackground() throws InterruptedException {
    JsonNode before = json("[[null,3],['Germany',3],['Nowhere',1]]");
    assertThat(count(BY_MACRO)).isEqualTo(before);
    reply = "[{'events':[['JP','Japan']]}]";
    assertThat(count(BY_MACRO)).isEqualTo(before);
    assertThat(requests).containsExactly("Basic ZHJ1aWQ6c2VjcmV0 names");

    now = now.plusSeconds(31);
    JsonNode after = json("[[null,6],['Japan',1]]");
    for (int tries = 0; tries < 600 && !count(BY_MACRO).equals(after); tries++) {
      Thread.sleep(50);
    }
    assertThat(count(BY_MACRO)).isEqualTo(after);
  }

  @Test
  void anOldCopyServesForTwoMinutesWhileTheBrokerFails() {
    JsonNode before = count(BY_MACRO);
    status = 503;

    now = now.plusSeconds(100);
    assertThat(count(BY_MACRO)).isEqualTo(before);
    now = now.plusSeconds(21);
    assertThatThrownBy(() -> count(BY_MACRO)).hasMessageContaining("it answered 503");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      500 | {'errorMessage':'Lookup [names] not found'} | it answered 500: Lookup [names] not found
      401 | <html>                                      | it answered 401
      307 | {}                                          | it answered 307
      200 | [{'events':[['DE','Germany']]}              | Unexpected end-of-input
      200 | {'error':'late'}                            | its answer is no list
      200 | [{'error':'late'}]                          | its answer has no rows
      """)
  void aLookupThatCannotBeReadFailsTheQuery(int code, String body, String reason) {
    status = code;
    reply = body;

    assertThatThrownBy(() -> count(BY_MACRO))
        .isInstanceOf(QueryFailure.class)
        .hasMessageContainingAll("cannot read the lookup \"names\"", reason)
        .hasMessageNotContaining("secret");
    status = 200;
    reply = NAMES;
    assertThat(count(BY_MACRO)).hasSize(3);
  }

  @Test
  void anotherBrokerIsAskedIfOneFails() {
    addresses.add(0, addresses.get(0).resolve("/gone"));

    assertThat(count(BY_MACRO)).hasSize(3);
  }

  @Test
  void withNoBrokerTheQueryFails() {
    addresses.clear();

    assertThatThrownBy(() -> count(BY_MACRO)).hasMessageEndingWith("no Broker is known");
  }

  @Test
  void aLookupThatIsTooLargeIsRefused() {
    String batch = "{'events':[['k','" + "v".repeat(1 << 20) + "']]}";
    reply = "[" + String.join(",", Collections.nCopies(65, batch)) + "]";

    assertThatThrownBy(() -> count(BY_MACRO))
        .hasMessageContainingAll("more than 64 MiB", "tuningConfig.live: false");
  }
}
