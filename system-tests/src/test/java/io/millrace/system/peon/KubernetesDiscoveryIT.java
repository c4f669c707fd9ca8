package io.millrace.system.peon;

import static io.millrace.system.peon.Peon.body;
import static io.millrace.system.peon.Peon.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import io.millrace.druid.query.Encoding;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Needs the API server of {@code make test-cluster}. No node takes its pod, so nothing runs. */
@Tag("on-request")
class KubernetesDiscoveryIT {
  private static final String POD = "realtime-0";
  private static final String SELECTOR =
      "druidDiscoveryAnnouncement-cluster-identifier=main,druidDiscoveryAnnouncement-peon=true";

  @TempDir private Path account;
  private final String namespace = "discovery-" + System.nanoTime();

  @Test
  void aReplicaLabelsItsPodAsDruidsServersDo() throws Exception {
    JsonNode cluster =
        Encoding.JSON
            .read(kubectl("config view --minify --flatten -o json"))
            .findValue("clusters")
            .at("/0/cluster");
    Files.write(
        account.resolve("ca.crt"),
        BaseEncoding.base64().decode(cluster.path("certificate-authority-data").asText()));
    Files.writeString(account.resolve("namespace"), namespace);
    Files.writeString(account.resolve("token"), "expired");
    Map<String, String> settings =
        Map.of(
            "druid.kubernetes.cluster-identifier",
            "main",
            "druid.kubernetes.pod-name",
            POD,
            "druid.kubernetes.api-url",
            cluster.path("server").asText(),
            "druid.kubernetes.account-dir",
            account.toString());
    kubectl("create namespace " + namespace);
    try {
      kubectl("create serviceaccount realtime");
      kubectl(
          "run %s --image none --labels app=realtime --overrides {\"spec\":{\"schedulerName\":\"none\",\"serviceAccountName\":\"realtime\"}}"
              .formatted(POD));
      crashWhileListed(settings);
      try (Peon peon = new Peon(account, settings)) {
        Checkout.eventually("the old labels to go").until(() -> found().isEmpty());
        peon.druid().join();
        JsonNode pod =
            Checkout.eventually("the labels")
                .until(this::found, pods -> !pods.isEmpty())
                .at("/0/metadata");
        JsonNode node = json(pod.at("/annotations/druidNodeInfo-peon").asText());
        assertThat(node.path("nodeType").asText()).isEqualTo("peon");
        assertThat(node.at("/druidNode/plaintextPort").asInt())
            .isEqualTo(peon.http().url().getPort());
        assertThat(pod.at("/labels/druidDiscoveryAnnouncement-id-hash").asText()).matches("\\d+");

        peon.druid().leave();
        JsonNode left =
            Encoding.JSON.read(kubectl("get pod %s -o json".formatted(POD))).path("metadata");
        assertThat(left.path("labels")).isEqualTo(json("{'app':'realtime'}"));
        assertThat(left.path("annotations")).isEmpty();
      }
    } finally {
      kubectl("delete namespace --wait=false " + namespace);
    }
  }

  /** On its way there, the replica says what it lacks. It loses its token before it can leave. */
  private void crashWhileListed(Map<String, String> settings) throws Exception {
    Path token = account.resolve("token");
    byte[] valid = kubectl("create token realtime");
    try (Peon peon = new Peon(account, settings)) {
      peon.druid().join();
      peon.awaitProblem("token is not valid");
      Files.write(token, valid);
      peon.awaitProblem("needs the right to patch pods");
      kubectl("create role realtime --verb patch --resource pods");
      kubectl(
          "create rolebinding realtime --role realtime --serviceaccount %s:realtime"
              .formatted(namespace));
      follow(peon, body(peon.poll(null).join()));
      Checkout.eventually("discovery").until(peon.druid()::isDiscoverable);
      Files.writeString(token, "expired");
    }
    assertThat(found()).hasSize(1);
    Files.write(token, valid);
  }

  /** Polls as a Broker does, until the replica stops. */
  private static void follow(Peon peon, JsonNode position) {
    var unused = peon.poll(position).thenRun(() -> follow(peon, position));
  }

  /** The pods that Druid's own selector finds. */
  private JsonNode found() throws Exception {
    return Encoding.JSON.read(kubectl("get pods -o json -l " + SELECTOR)).path("items");
  }

  private byte[] kubectl(String arguments) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Splitter.on(' ').splitToList("kubectl -n %s %s".formatted(namespace, arguments)))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    byte[] output = process.getInputStream().readAllBytes();
    assertThat(process.waitFor()).as(arguments).isZero();
    return output;
  }
}
