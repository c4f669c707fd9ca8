package io.millrace.fleet.druid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Suppliers;
import com.google.common.io.BaseEncoding;
import com.google.common.net.HostAndPort;
import com.google.common.net.UrlEscapers;
import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Interval;
import io.millrace.columns.Json;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.metadata.DruidSupervisor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Asks the attached Druid what it has. Failures are {@link UncheckedIOException}s. */
public record DruidCoordinatorClient(URI url, @Nullable Path credentials) {
  private static final String COORDINATOR = "/druid/coordinator/v1";
  private static final String OVERLORD = "/druid/indexer/v1";
  private static final int MAX_REDIRECTS = 5;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Supplier<HttpClient> HTTP =
      Suppliers.memoize(
          () ->
              HttpClient.newBuilder()
                  .version(HttpClient.Version.HTTP_1_1)
                  .connectTimeout(TIMEOUT)
                  .build());

  public static Optional<DruidCoordinatorClient> of(FleetSettings settings) {
    FleetSettings.Druid druid = settings.druid();
    return druid
        .coordinatorUrl()
        .map(
            url ->
                new DruidCoordinatorClient(url, druid.coordinatorCredentialsFile().orElse(null)));
  }

  /**
   * The ids of the segments that Historicals serve. The Coordinator's plain list has the realtime
   * servers' too, so it is asked again about the ids of the open segments.
   */
  public Set<String> loaded(String datasource, List<OpenSegment> open) {
    Set<String> ids = new HashSet<>(names(path(datasource) + "/segments"));
    open.forEach(segment -> segment.ids().forEach(id -> ids.remove(id.name(datasource))));
    open.stream()
        .filter(OpenSegment::isPublished)
        .map(segment -> segment.key().interval())
        .distinct()
        .forEach(interval -> ids.addAll(loadedIn(datasource, interval)));
    return ids;
  }

  /** The same in an interval, of the highest version that any server has. */
  public Set<String> loadedIn(String datasource, Interval interval) {
    return list(COORDINATOR
            + path(datasource)
            + "/intervals/"
            + escaped(interval.toString().replace('/', '_'))
            + "/serverview")
        .filter(
            each ->
                each.path("servers")
                    .valueStream()
                    .anyMatch(server -> server.path("type").asText().equals("historical")))
        .map(each -> each.path("segment").path("identifier").asText())
        .collect(Collectors.toSet());
  }

  /**
   * Whether Druid's rules have a segment of this interval loaded. A hand-off also counts as
   * complete if any part of a higher version is served, even by a realtime server. So it is asked
   * about a version above all others, whose hand-off only the rules can complete.
   */
  public boolean loads(String datasource, Interval interval) {
    return !read(COORDINATOR
            + path(datasource)
            + "/handoffComplete?partitionNumber=0&version=never&interval="
            + UrlEscapers.urlFormParameterEscaper().escape(interval.toString()))
        .asBoolean();
  }

  /** The datasources that have used segments. */
  public Set<String> datasources() {
    return names("/metadata/datasources");
  }

  /** Where its Brokers listen. If the Coordinator is asked over TLS, so are they. */
  public List<URI> brokers() {
    boolean secure = "https".equalsIgnoreCase(url.getScheme());
    // Druid 33 answers /cluster/broker with an empty list.
    return read(COORDINATOR + "/cluster")
        .path("broker")
        .valueStream()
        .flatMap(
            node -> {
              boolean plain = !secure && node.path("plaintextPort").asInt() > 0;
              int port = node.path(plain ? "plaintextPort" : "tlsPort").asInt();
              String host = node.path("host").asText();
              return port > 0
                  ? Stream.of(
                      URI.create(
                          (plain ? "http://" : "https://") + HostAndPort.fromParts(host, port)))
                  : Stream.empty();
            })
        .toList();
  }

  /** Those that are not terminated. Only a Coordinator that is the Overlord too knows them. */
  public List<DruidSupervisor> supervisors() {
    return list(OVERLORD + "/supervisor?full")
        .map(each -> DruidSupervisor.of(each.path("id").asText(), each.path("spec")))
        .toList();
  }

  /** The ids of the tasks that have not ended, which it knows on the same condition. */
  public List<String> activeTasks(String datasource) {
    return list(OVERLORD
            + "/tasks?max=0&datasource="
            + UrlEscapers.urlFormParameterEscaper().escape(datasource))
        .filter(task -> !task.path("statusCode").asText().matches("SUCCESS|FAILED"))
        .map(task -> task.path("id").asText())
        .toList();
  }

  private static String path(String datasource) {
    return "/datasources/" + escaped(datasource);
  }

  private static String escaped(String text) {
    return UrlEscapers.urlPathSegmentEscaper().escape(text);
  }

  private Set<String> names(String path) {
    return list(COORDINATOR + path).map(JsonNode::asText).collect(Collectors.toSet());
  }

  private Stream<JsonNode> list(String path) {
    return read(path).valueStream();
  }

  private JsonNode read(String path) {
    try {
      HttpResponse<byte[]> reply = get(address(path));
      // Only the leader answers. The others redirect to it, and HttpClient would drop the login.
      for (int hops = 0; reply.statusCode() / 100 == 3 && hops < MAX_REDIRECTS; hops++) {
        reply = get(redirect(reply));
      }
      return switch (reply.statusCode()) {
        case 200 -> Json.read(reply.body(), JsonNode.class);
        case 204 -> MissingNode.getInstance();
        default -> throw new IOException("it answered " + reply.statusCode());
      };
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      throw new UncheckedIOException(
          new IOException(
              "cannot ask Druid's coordinator at "
                  + url.getHost()
                  + ": "
                  + requireNonNullElse(e.getMessage(), "it does not answer")));
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  /** The login goes only to the host of the settings, and to the leader that this host names. */
  private URI redirect(HttpResponse<byte[]> reply) throws IOException, InterruptedException {
    URI target =
        reply
            .uri()
            .resolve(
                reply
                    .headers()
                    .firstValue("Location")
                    .orElseThrow(() -> new IOException("it redirects to nowhere")));
    if ("https".equalsIgnoreCase(reply.uri().getScheme())
        && !"https".equalsIgnoreCase(target.getScheme())) {
      throw new IOException("it redirects from HTTPS to " + origin(target));
    }
    if (credentials != null
        && !url.getHost().equalsIgnoreCase(target.getHost())
        && !isLeader(target)) {
      throw new IOException(
          "it redirects to " + origin(target) + ", which it does not name as its leader");
    }
    return target;
  }

  private boolean isLeader(URI target) throws IOException, InterruptedException {
    String service = target.getPath().contains(OVERLORD) ? OVERLORD : COORDINATOR;
    return new String(get(address(service + "/leader")).body(), UTF_8)
        .strip()
        .equalsIgnoreCase(origin(target));
  }

  private static String origin(URI address) {
    return address.getScheme()
        + "://"
        + address.getHost()
        + (address.getPort() < 0 ? "" : ":" + address.getPort());
  }

  private URI address(String path) {
    return URI.create(url.toString().replaceFirst("/$", "") + path);
  }

  private HttpResponse<byte[]> get(URI address) throws IOException, InterruptedException {
    HttpRequest.Builder request = HttpRequest.newBuilder(address).timeout(TIMEOUT);
    if (credentials != null) {
      request.header(
          "Authorization",
          "Basic "
              + BaseEncoding.base64()
                  .encode(Files.readString(credentials).strip().getBytes(UTF_8)));
    }
    return HTTP.get().send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }
}
