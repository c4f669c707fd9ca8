package io.millrace.realtime.discovery;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.fleet.settings.Authorities;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.MountedFiles;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Labels on the replica's own pod. They outlive its container, so a new one first removes them. */
final class KubernetesDiscovery implements Discovery {
  private static final String LABEL = "druidDiscoveryAnnouncement-";
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** The same patch is sent again after this long, in case someone has undone it. */
  private static final Duration REPEAT = Duration.ofMinutes(1);

  private final String cluster;
  private final String pod;
  private final Path token;
  private final URI address;
  private final HttpClient http;
  private final Clock clock;
  private String applied = "";
  private Instant repeatAt = Instant.MIN;

  KubernetesDiscovery(FleetSettings.Kubernetes settings, Clock clock) {
    this.clock = clock;
    cluster = settings.clusterIdentifier().orElseThrow();
    pod =
        settings
            .podName()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "Druid's Kubernetes discovery needs millrace.druid.kubernetes.pod-name"));
    checkArgument(
        "https".equals(settings.apiUrl().getScheme()),
        "millrace.druid.kubernetes.api-url must start with https, since it is sent a token");
    Path account = settings.accountDir();
    token = account.resolve("token");
    try {
      String namespace =
          settings.namespace().orElseGet(() -> MountedFiles.secret(account.resolve("namespace")));
      address =
          settings.apiUrl().resolve("/api/v1/namespaces/%s/pods/%s".formatted(namespace, pod));
      http =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(TIMEOUT)
              .sslContext(Authorities.in(account.resolve("ca.crt")))
              .build();
    } catch (IOException | UncheckedIOException e) {
      throw new IllegalArgumentException(
          "Druid's Kubernetes discovery needs the pod's service account: " + Problems.describe(e),
          e);
    }
  }

  @Override
  public void register(DruidNode node) throws IOException, InterruptedException {
    apply(patch(Optional.of(node)));
  }

  @Override
  public void deregister() throws IOException, InterruptedException {
    apply(patch(Optional.empty()));
  }

  @Override
  public void close() {
    // Java 17's client has nothing to close.
  }

  /** A merge patch, in which null removes. */
  private String patch(Optional<DruidNode> node) {
    ObjectNode patch = JsonNodeFactory.instance.objectNode();
    ObjectNode metadata = patch.putObject("metadata");
    metadata
        .putObject("labels")
        .put(LABEL + "peon", node.map(each -> "true").orElse(null))
        .put(LABEL + "cluster-identifier", node.map(each -> cluster).orElse(null))
        .put(
            LABEL + "id-hash",
            node.map(each -> String.valueOf(Math.abs((long) each.address().hashCode())))
                .orElse(null));
    metadata
        .putObject("annotations")
        .put("druidNodeInfo-peon", node.map(DruidNode::json).orElse(null));
    return patch.toString();
  }

  private void apply(String patch) throws IOException, InterruptedException {
    if (patch.equals(applied) && clock.instant().isBefore(repeatAt)) {
      return;
    }
    applied = "";
    HttpResponse<byte[]> reply = send(patch);
    if (reply.statusCode() != 200) {
      throw new IOException(
          "Kubernetes does not let the pod %s be labelled: %s"
              .formatted(
                  pod,
                  switch (reply.statusCode()) {
                    case 401 -> "the service account's token is not valid";
                    case 403 -> "its service account needs the right to patch pods";
                    case 404 -> "there is no " + address.getPath();
                    case 422 ->
                        "millrace.druid.kubernetes.cluster-identifier cannot be a label's value";
                    default -> "it answered " + reply.statusCode();
                  }));
    }
    applied = patch;
    repeatAt = clock.instant().plus(REPEAT);
  }

  /** The token is read each time, since Kubernetes renews it. */
  private HttpResponse<byte[]> send(String patch) throws IOException, InterruptedException {
    String bearer = MountedFiles.secret(token).strip();
    // The client would quote a header that it refuses.
    if (!bearer.matches("\\p{Graph}+")) {
      throw new IOException(token + " does not hold a token");
    }
    HttpRequest request =
        HttpRequest.newBuilder(address)
            .timeout(TIMEOUT)
            .header("Authorization", "Bearer " + bearer)
            .header("Content-Type", "application/merge-patch+json")
            .method("PATCH", HttpRequest.BodyPublishers.ofString(patch))
            .build();
    try {
      return http.send(request, HttpResponse.BodyHandlers.ofByteArray());
    } catch (IOException e) {
      throw new IOException(
          "cannot reach Kubernetes at %s: %s"
              .formatted(address.getAuthority(), Problems.describe(e)));
    }
  }
}
