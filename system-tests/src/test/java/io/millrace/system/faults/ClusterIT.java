package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.ingest.Ingested;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Published;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The chart on a real control plane, under load. {@code make test-cluster} sets that up and runs
 * this.
 */
@Tag("on-request")
class ClusterIT {
  private static final String CHART = Checkout.ROOT.resolve("helm/millrace").toString();
  private static final String KAFKA = "millrace-kafka.default.svc:9092";
  private static final String PODS = "/api/v1/namespaces/default/pods";
  private static final String REALTIME = "deployment/millrace-realtime";
  private static final List<String> WORKLOADS =
      List.of(
          "deployment/millrace-parser",
          "statefulset/millrace-rollup",
          "statefulset/millrace-writer",
          REALTIME,
          "deployment/millrace-connector",
          "deployment/millrace-control");

  @TempDir private Path folder;
  private Api api;
  private Load load;
  private SqlWatch watch;
  private Process proxy;
  private final Api kubernetes = new Api(Checkout.freePort());
  private DruidStandIn druid;
  private final Repeater repeater = new Repeater();

  @BeforeEach
  void start() throws Exception {
    druid = new DruidStandIn();
    proxy =
        Checkout.start(
            new ProcessBuilder("kubectl", "proxy", "--port", "" + kubernetes.port()),
            "kubectl-proxy");
    Checkout.eventually("kubectl's proxy").until(() -> discover() == 0);
    repeater.every(Duration.ofSeconds(1), this::discover);
  }

  @AfterEach
  void stop() throws Exception {
    repeater.close();
    proxy.destroy();
    druid.close();
  }

  @Test
  void theTotalIsExactThroughScalingDeletionUpgradeAndRollback() throws Exception {
    assertThat(run("helm install millrace %s --wait --timeout 8m", CHART))
        .contains("kafka-console-producer.sh");
    String token = secret("millrace-api", "write");
    api = new Api("millrace-control", 8081, token);
    Gauges.produce(
        KAFKA,
        "gauges",
        List.of("{\"time\":\"2025-06-01T08:00:00Z\",\"site\":\"weir\",\"litres\":420}"));
    Checkout.eventually("the sample's segment").until(() -> api.ledger("gauges").stored() == 1);

    run(
        "kubectl create secret generic escalator --from-literal=credentials=%s",
        DruidStandIn.LOGIN);
    upgrade(Map.of("load", loadSpec(true)));
    load = new Load(KAFKA, "load", 1_000, Gauges::event);
    watch = new SqlWatch(api, "load", false, load, any -> true);
    repeater.every(Duration.ofSeconds(5), watch::look);
    try (Load running = load) {
      awaitAnnounced(1);
      checkThatAReplicaMayOnlyLabelItself();
      for (String workload : WORKLOADS) {
        scale(workload, 3);
        scale(workload, 1);
      }
      run("kubectl delete pods -l app.kubernetes.io/component!=control");
      awaitProgress();
      run(
          "kubectl delete pods -l app.kubernetes.io/component!=kafka,app.kubernetes.io/component!=s3 --grace-period 0 --force");
      awaitProgress();

      upgradeAndRollBack();
    }

    watch.awaitAll();
    System.out.printf("%s; %d segments were announced%n", watch, druid.everAnnounced("load"));
    Checkout.eventually("the hand-offs").until(() -> druid.announced("load") == 0);
    assertThat(run("helm test millrace --logs --timeout 8m")).contains("as they should be");
    assertThat(secret("millrace-api", "write")).isEqualTo(token);
    Ledger ledger =
        Checkout.eventually("every event")
            .until(() -> api.ledger("load"), each -> each.stored() >= load.produced());
    System.out.printf("produced %,d; %s%n", load.produced(), ledger);
    assertThat(List.of(ledger.read(), ledger.stored())).containsOnly(load.produced());
    published().assertHolds(LongStream.range(0, load.produced()));
    run("kubectl create namespace millrace");
    run("kubectl apply --dry-run=server -k %s", Checkout.ROOT.resolve("k8s"));
  }

  private void upgradeAndRollBack() throws Exception {
    upgrade(
        Map.of(
            "load",
            loadSpec(false),
            "broken",
            "{}",
            "waiting",
            Gauges.streamSpec("waiting", "absent", "", true, "")));
    Checkout.eventually("rows of the changed spec").until(() -> !published().ids().isEmpty());
    awaitAnnounced(1);
    assertThat(api.get("/q/health/ready").body()).contains("broken.json");
    run("helm rollback millrace 2 --wait --timeout 8m");
    run("kubectl rollout status deployment/millrace-control");
    awaitAnnounced(1);
    awaitProgress();
    int rowsWithIds = published().ids().size();
    awaitProgress();
    assertThat(published().ids()).hasSize(rowsWithIds);
  }

  private static String loadSpec(boolean rollup) {
    return Gauges.streamSpec("load", "load", KAFKA, rollup, "'publishPeriod':'PT5S'");
  }

  /** Attaches a Druid that has Kubernetes discovery. Each upgrade replaces the realtime pods. */
  private void upgrade(Map<String, String> datasources) throws Exception {
    Path specs =
        Files.write(folder.resolve("specs.json"), Json.write(Map.of("datasources", datasources)));
    Path live =
        Files.writeString(
            folder.resolve("live.yaml"),
            """
        druid:
          metadataUrl: %s
          user: %s
          coordinatorUrl: %s
          kubernetes: { clusterIdentifier: druid }
          escalatorSecret: escalator
        networkPolicy:
          druid: [{ podSelector: {} }]
        realtime:
          podAnnotations: { upgrade: "%s" }
          env:
            - { name: MILLRACE_DRUID_KUBERNETES_API_URL, value: "%s" }
            - { name: MILLRACE_DRUID_KUBERNETES_ACCOUNT_DIR, value: /var/run/secrets/kubernetes.io/serviceaccount }
        """
                .formatted(
                    druid.store().url(),
                    druid.store().user(),
                    druid.coordinatorUrl(),
                    Instant.now(),
                    run("kubectl config view -o jsonpath={.clusters[0].cluster.server}")));
    run("helm upgrade millrace %s -f %s -f %s --wait --timeout 8m", CHART, specs, live);
  }

  /** Waits until Druid finds so many replicas, and they give it and the fleet's SQL new rows. */
  private void awaitAnnounced(int replicas) {
    Checkout.eventually(replicas + " announced replicas").until(() -> discover() == replicas);
    long before = druid.everAnnounced("load");
    Checkout.eventually("a new open segment").until(() -> druid.everAnnounced("load") > before);
    watch.awaitLiveRows();
  }

  private void checkThatAReplicaMayOnlyLabelItself() throws Exception {
    String pod = peons().get(0).at("/metadata/name").asText();
    String token =
        run(
            "kubectl create token millrace-writer --bound-object-kind Pod --bound-object-name %s",
            pod);
    assertThat(
            refusal(
                token,
                "millrace-kafka-0",
                "{'metadata':{'labels':{'druidDiscoveryAnnouncement-peon':'true'}}}"))
        .contains("only its own pod");
    assertThat(refusal(token, pod, "{'metadata':{'labels':{'app.kubernetes.io/component':null}}}"))
        .contains("any label but Druid's");
    assertThat(refusal(token, pod, "{'spec':{'activeDeadlineSeconds':5}}"))
        .contains("neither its spec");
  }

  private String refusal(String token, String pod, String patch) throws Exception {
    HttpResponse<String> reply =
        kubernetes.send(
            kubernetes
                .withToken(token.strip())
                .request(PODS + "/" + pod + "?dryRun=All")
                .header("Content-Type", "application/merge-patch+json")
                .method("PATCH", HttpRequest.BodyPublishers.ofString(Ingested.json(patch))));
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(422);
    return reply.body();
  }

  private JsonNode peons() throws Exception {
    return kubernetes
        .json("GET", PODS + "?labelSelector=druidDiscoveryAnnouncement-peon=true", "")
        .path("items");
  }

  /** Has Druid look at the pods, and returns how many it finds. */
  private int discover() throws Exception {
    List<String> servers = new ArrayList<>();
    for (JsonNode pod : peons()) {
      JsonNode node =
          Json.read(
                  pod.at("/metadata/annotations/druidNodeInfo-peon").asText().getBytes(UTF_8),
                  JsonNode.class)
              .path("druidNode");
      servers.add(node.path("host").asText() + ":" + node.path("plaintextPort"));
    }
    druid.discovered(servers);
    return servers.size();
  }

  private void scale(String workload, int replicas) throws Exception {
    run("kubectl scale %s --replicas %d", workload, replicas);
    run("kubectl rollout status %s --timeout 5m", workload);
    if (workload.equals(REALTIME)) {
      awaitAnnounced(replicas);
    }
    awaitProgress();
  }

  /** Waits until all that has been produced so far is published. */
  private void awaitProgress() {
    long target = load.produced();
    Checkout.eventually(target + " stored events")
        .until(() -> api.ledger("load").stored() >= target);
  }

  private Published published() throws Exception {
    System.setProperty("aws.accessKeyId", secret("millrace-storage", "AWS_ACCESS_KEY_ID"));
    System.setProperty("aws.secretAccessKey", secret("millrace-storage", "AWS_SECRET_ACCESS_KEY"));
    try (DeepStorage storage =
        StorageProvider.open(
            "s3://segments",
            Map.of("endpoint", "http://millrace-s3:8080"),
            List.of(getClass().getClassLoader()))) {
      return Published.read(storage, "load");
    }
  }

  private static String secret(String name, String key) throws Exception {
    return new String(
        BaseEncoding.base64()
            .decode(run("kubectl get secret %s -o jsonpath={.data.%s}", name, key)),
        UTF_8);
  }

  private static String run(String format, Object... arguments) throws Exception {
    Instant began = Instant.now();
    String command = format.formatted(arguments);
    Process process =
        new ProcessBuilder(Splitter.on(' ').splitToList(command)).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("%s%n%s", command, output).isZero();
    System.out.printf("%3d s  %s%n", Duration.between(began, Instant.now()).toSeconds(), command);
    return output;
  }
}
