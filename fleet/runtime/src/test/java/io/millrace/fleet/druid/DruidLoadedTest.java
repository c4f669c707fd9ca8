package io.millrace.fleet.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Interval;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DruidLoadedTest {
  private static final Interval HOUR = new Interval(0, 3_600_000);
  private static final String PATH = "/druid/coordinator/v1/datasources/weir";

  private final HttpServer coordinator =
      HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  private final DruidCoordinatorClient client =
      new DruidCoordinatorClient(
          URI.create("http://127.0.0.1:" + coordinator.getAddress().getPort()), null);

  DruidLoadedTest() throws IOException {
    coordinator.start();
  }

  @AfterEach
  void stop() {
    coordinator.stop(0);
  }

  @Test
  void anIdThatOnlyARealtimeServerHasIsNotLoaded() {
    answer("/segments", "['older','%s','%s','%s']".formatted(name(0), name(1), name(2)));
    answer(
        "/intervals/1970-01-01T00:00:00.000Z_1970-01-01T01:00:00.000Z/serverview",
        """
        [{'segment':{'identifier':'%s'},'servers':[{'type':'indexer-executor'},{'type':'historical'}]},
         {'segment':{'identifier':'%s'},'servers':[{'type':'indexer-executor'}]}]"""
            .formatted(name(0), name(1)));
    OpenSegment.Published file = new OpenSegment.Published(1, List.of("file"));

    assertThat(client.loaded("weir", List.of(open(0, file), open(1, file), open(2, null))))
        .containsExactlyInAnyOrder("older", name(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aHandOffThatIsCompleteForAnyVersionMeansThatNoRuleLoads(boolean complete) {
    answer("/handoffComplete", String.valueOf(complete));

    assertThat(client.loads("weir", HOUR)).isNotEqualTo(complete);
  }

  private void answer(String path, String json) {
    coordinator.createContext(
        PATH + path,
        call -> {
          try (call) {
            call.sendResponseHeaders(200, 0);
            call.getResponseBody().write(json.replace('\'', '"').getBytes(UTF_8));
          }
        });
  }

  private static OpenSegment open(int partition, OpenSegment.@Nullable Published published) {
    return new OpenSegment(
        new OpenSegment.Key(partition, HOUR, 0), List.of(id(partition)), published);
  }

  private static String name(int partition) {
    return id(partition).name("weir");
  }

  private static OpenSegment.Id id(int partition) {
    return new OpenSegment.Id(HOUR, "v", partition, 0);
  }
}
