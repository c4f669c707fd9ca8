package io.millrace.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.chunk.StartOverException;
import io.millrace.dialect.CompiledSpec;
import io.millrace.ingest.Ingested;
import io.millrace.plugin.Plugins;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpStoreTest {
  private static final int EVENTS = 30_000;

  private final List<String> logins = new CopyOnWriteArrayList<>();
  private final AtomicInteger requests = new AtomicInteger();
  private HttpServer server;
  private volatile IntFunction<String> note = request -> "same";
  private volatile boolean tagged = true;
  private volatile int cutRequest = -1;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/events", this::serve);
    server.createContext(
        "/moved",
        exchange -> {
          exchange
              .getResponseHeaders()
              .add("Location", "http://localhost:" + server.getAddress().getPort() + "/events");
          exchange.sendResponseHeaders(302, -1);
          exchange.close();
        });
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aDownloadThatIsCutShortGoesOnWhereItWas(boolean withTags) throws IOException {
    tagged = withTags;
    cutRequest = 3;

    assertThat(read("/events", false).rows()).hasSize(EVENTS).doesNotHaveDuplicates();
    assertThat(logins).containsOnly("Basic d2VpcjpodW50ZXIy");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileThatChangesMeanwhileHasItsJobStartOver(boolean withTags) {
    tagged = withTags;
    note = request -> request < 3 ? "old" : "new";

    assertThatThrownBy(() -> read("/events", false)).isInstanceOf(StartOverException.class);
  }

  @Test
  void aRedirectMustLeadToAnAllowedHostWhichGetsNoSecret() throws IOException {
    assertThatThrownBy(() -> read("/moved", false)).hasMessageContaining("redirects to localhost:");
    assertThat(logins).isEmpty();

    assertThat(read("/moved", true).rows()).hasSize(EVENTS);
    assertThat(logins).containsOnly("null");
  }

  @Test
  void aMissingFileIsNamedWithoutItsSignature() {
    assertThatThrownBy(() -> read("/none?signature=hunter2", false))
        .hasMessageContainingAll("/none", "answered 404")
        .hasMessageNotContaining("hunter2");
  }

  private Stored read(String path, boolean mayRedirect) throws IOException {
    String source =
        "'http','uris':['http://127.0.0.1:%d%s'],'httpAuthenticationUsername':'weir','httpAuthenticationPassword':'hunter2'"
            .formatted(server.getAddress().getPort(), path);
    String spec =
        Ingested.spec(Ingested.JSON, "'dimensionsSpec':{'dimensions':['note']}")
            .replace(Ingested.json("'inline','data':''"), Ingested.json(source));
    return Stored.of(
        CompiledSpec.read(spec, Path.of("")).pipeline(),
        new ConnectorContext(
            ConnectorContext.LOCAL.storage(),
            Map::of,
            Plugins.BUILT_IN,
            host -> mayRedirect,
            file -> {}),
        SplitList.Purpose.JOB);
  }

  private void serve(HttpExchange exchange) throws IOException {
    int request = requests.incrementAndGet();
    logins.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
    String end = ",\"note\":\"" + note.apply(request).repeat(25) + "\"}\n";
    byte[] file =
        IntStream.range(0, EVENTS)
            .mapToObj(n -> "{\"ts\":" + n + end)
            .collect(Collectors.joining())
            .getBytes(UTF_8);
    String range = exchange.getRequestHeaders().getFirst("Range");
    List<String> bounds =
        Splitter.on('-')
            .splitToList(tagged && range != null ? range.substring("bytes=".length()) : "0-");
    int from = Integer.parseInt(bounds.get(0));
    int length =
        (bounds.get(1).isEmpty() ? file.length : Integer.parseInt(bounds.get(1)) + 1) - from;
    if (tagged) {
      exchange.getResponseHeaders().add("ETag", '"' + note.apply(request) + '"');
    }
    if (length < file.length) {
      exchange
          .getResponseHeaders()
          .add("Content-Range", "bytes %d-%d/%d".formatted(from, from + length - 1, file.length));
    }
    try (exchange) {
      exchange.sendResponseHeaders(length < file.length ? 206 : 200, length);
      exchange.getResponseBody().write(file, from, request == cutRequest ? 500_000 : length);
    }
  }
}
