package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.smile.databind.SmileMapper;
import com.google.common.io.BaseEncoding;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.millrace.columns.Json;
import io.millrace.system.fixtures.Database;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * As much of a Druid as keeps a stream's segments open, and hands them off: a metadata store, a
 * Coordinator that has loaded every used segment, and a Broker that follows inventories.
 */
final class DruidStandIn implements AutoCloseable {
  static final String LOGIN = "druid_system:weir-and-sluice";

  private static final ObjectMapper SMILE = new SmileMapper();
  private static final String START = "counter=-1";

  private final Database store = new Database(Database.Kind.MARIADB).withDruidTables();
  private final HttpServer coordinator =
      HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  private final ExecutorService followers = Executors.newCachedThreadPool();
  private final Map<String, Set<JsonNode>> inventories = new ConcurrentHashMap<>();
  private final Set<JsonNode> everAnnounced = ConcurrentHashMap.newKeySet();

  DruidStandIn() throws Exception {
    coordinator.createContext("/druid/coordinator/v1/", this::answer);
    coordinator.start();
  }

  Database store() {
    return store;
  }

  String coordinatorUrl() {
    return "http://127.0.0.1:" + coordinator.getAddress().getPort();
  }

  /** Follows these realtime servers, each given as {@code host:port}, and no others. */
  void discovered(Collection<String> servers) {
    inventories.keySet().retainAll(servers);
    for (String server : servers) {
      Set<JsonNode> inventory = ConcurrentHashMap.newKeySet();
      if (inventories.putIfAbsent(server, inventory) == null) {
        followers.execute(() -> follow(server, inventory));
      }
    }
  }

  /** The segments of a datasource that realtime servers announce now. */
  long announced(String datasource) {
    return count(inventories.values().stream().flatMap(Set::stream), datasource);
  }

  long everAnnounced(String datasource) {
    return count(everAnnounced.stream(), datasource);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    inventories.clear();
    followers.shutdownNow();
    coordinator.stop(0);
    store.close();
  }

  private static long count(Stream<JsonNode> segments, String datasource) {
    return segments
        .filter(each -> each.path("dataSource").asText().equals(datasource))
        .distinct()
        .count();
  }

  private void follow(String server, Set<JsonNode> inventory) {
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    String position = START;
    while (inventories.get(server) == inventory) {
      try {
        HttpResponse<byte[]> reply =
            http.send(poll(server, position), HttpResponse.BodyHandlers.ofByteArray());
        if (reply.statusCode() == 200) {
          position = apply(SMILE.readTree(reply.body()), inventory);
        } else if (reply.statusCode() != 204) {
          throw new IOException(server + " answered " + reply.statusCode());
        }
      } catch (IOException e) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
      } catch (InterruptedException e) {
        return;
      }
    }
  }

  private static HttpRequest poll(String server, String position) {
    return HttpRequest.newBuilder(
            URI.create(
                "http://%s/druid-internal/v1/segments?%s&timeout=5000".formatted(server, position)))
        .timeout(Duration.ofSeconds(10))
        .header("Accept", "application/x-jackson-smile")
        .header("Authorization", "Basic " + BaseEncoding.base64().encode(LOGIN.getBytes(UTF_8)))
        .build();
  }

  /** Returns the position to ask from next. */
  private String apply(JsonNode changes, Set<JsonNode> inventory) {
    if (changes.path("resetCounter").asBoolean()) {
      inventory.clear();
      return START;
    }
    for (JsonNode change : changes.path("requests")) {
      String action = ((ObjectNode) change).remove("action").asText();
      if (action.equals("load")) {
        inventory.add(change);
        everAnnounced.add(change);
      } else if (action.equals("drop")) {
        inventory.remove(change);
      }
    }
    return "counter=%s&hash=%s"
        .formatted(changes.at("/counter/counter"), changes.at("/counter/hash"));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] reply = Json.write(reply(exchange.getRequestURI().getPath()));
      exchange.sendResponseHeaders(200, reply.length);
      exchange.getResponseBody().write(reply);
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }

  private Object reply(String path) throws SQLException {
    List<String> used = store.query("SELECT id FROM druid_segments WHERE used");
    return switch (StringUtils.substringAfterLast(path, "/")) {
      case "segments" -> used;
      case "serverview" ->
          used.stream()
              .map(
                  id ->
                      Map.of(
                          "segment",
                          Map.of("identifier", id),
                          "servers",
                          List.of(Map.of("type", "historical"))))
              .toList();
      // It is asked about a version that no segment has, to learn whether the rules load an
      // interval.
      case "handoffComplete" -> false;
      default -> List.of();
    };
  }
}
