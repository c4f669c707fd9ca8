package io.millrace.system.realdruid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** A real Druid and a broker, which {@code bench/peer/druid-peer} runs from a folder. */
final class DruidPeer implements AutoCloseable {
  static final int PORT_BASE = 19_000;
  static final String KAFKA = "127.0.0.1:" + (PORT_BASE + 92);
  static final String ZOOKEEPER = "127.0.0.1:" + (PORT_BASE + 181);

  final Endpoint coordinator = new Endpoint(new Api(PORT_BASE + 81));
  final Endpoint broker = new Endpoint(new Api(PORT_BASE + 82));
  private final Path folder;

  DruidPeer(Path folder) {
    this.folder = folder;
  }

  /** Runs the script, and returns what it printed. */
  String command(Object... arguments) throws IOException, InterruptedException {
    ProcessBuilder script =
        new ProcessBuilder(Checkout.ROOT.resolve("bench/peer/druid-peer").toString());
    Arrays.stream(arguments).map(String::valueOf).forEach(script.command()::add);
    script.environment().put("DRUID_PEER_DIR", folder.toString());
    script.environment().put("DRUID_PEER_PORT_BASE", String.valueOf(PORT_BASE));
    Process process = script.redirectErrorStream(true).start();
    String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(printed).isZero();
    return printed;
  }

  String metadataUrl() {
    return "jdbc:derby://127.0.0.1:%d/%s/metadata.db".formatted(PORT_BASE + 527, folder);
  }

  /** The only row of a query's answer. */
  JsonNode row(String sql) {
    return broker.post("/druid/v2/sql", Map.of("query", sql)).required(0);
  }

  /** How many rows there are. Druid's own count of none in a system table has no row. */
  long count(String from) {
    return broker
        .post("/druid/v2/sql", Map.of("query", "SELECT COUNT(*) AS n FROM " + from))
        .path(0)
        .path("n")
        .asLong();
  }

  /** The datasources that have a used segment. */
  List<String> published() {
    return coordinator.texts("/druid/coordinator/v1/metadata/datasources");
  }

  void createTopic(String name, int partitions) {
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", KAFKA))) {
      InProcessFleet.createTopic(admin, name, partitions);
    }
  }

  /** Sends a supervisor one of suspend, resume and terminate. */
  void tell(String supervisor, String action) {
    coordinator.post(Endpoint.SUPERVISORS + "/" + supervisor + "/" + action, "{}");
  }

  @Override
  public void close() throws IOException, InterruptedException {
    command("down");
  }
}
