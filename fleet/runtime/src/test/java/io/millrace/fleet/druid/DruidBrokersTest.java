package io.millrace.fleet.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import org.junit.jupiter.api.Test;

class DruidBrokersTest {
  @Test
  void theCoordinatorTellsWhereBrokersListen() throws IOException {
    byte[] nodes =
        """
        {"historical":[{"host":"h","plaintextPort":8083}],
         "broker":[{"host":"a","service":"druid/broker","plaintextPort":8082,"tlsPort":8282},
         {"host":"b","tlsPort":8282},{"host":"::1","plaintextPort":8082},{"host":"c"}]}"""
            .getBytes(UTF_8);
    HttpServer coordinator = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    coordinator.createContext(
        "/druid/coordinator/v1/cluster",
        call -> {
          try (call) {
            call.sendResponseHeaders(200, nodes.length);
            call.getResponseBody().write(nodes);
          }
        });
    coordinator.start();
    try {
      URI url = URI.create("http://127.0.0.1:" + coordinator.getAddress().getPort());

      assertThat(new DruidCoordinatorClient(url, null).brokers())
          .extracting(URI::toString)
          .containsExactly("http://a:8082", "https://b:8282", "http://[::1]:8082");
    } finally {
      coordinator.stop(0);
    }
  }
}
