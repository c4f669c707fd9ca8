package io.millrace.system.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.storage.DeepStorage;
import io.millrace.storage.StorageProvider;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.Load;
import io.millrace.system.fixtures.Published;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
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
  private static final List<String> WORKLOADS =
      List.of(
          "deployment/millrace-parser",
          "statefulset/millrace-rollup",
          "statefulset/millrace-writer",
          "deployment/millrace-connector",
          "deployment/millrace-control");

  @TempDir private Path folder;
  private Api api;
  private Load load;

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

    upgrade(Map.of("load", loadSpec(true)));
    load = new Load(KAFKA, "load", 1_000, Gauges::event);
    try (Load running = load) {
      for (String workload : WORKLOADS) {
        scale(workload, 3);
        scale(workload, 1);
      }
      run("kubectl delete pods -l app.kubernetes.io/component!=control");
      awaitProgress();
      run(
          "kubectl delete pods -l app.kubernetes.io/component!=kafka,app.kubernetes.io/component!=s3 --grace-period 0 --force");
      awaitProgress();

      upgrade(
          Map.of(
              "load",
              loadSpec(false),
              "broken",
              "{}",
              "waiting",
              Gauges.streamSpec("waiting", "absent", "", true, "")));
      Checkout.eventually("rows of the changed spec").until(() -> !published().ids().isEmpty());
      assertThat(api.get("/q/health/ready").body()).contains("broken.json");
      run("helm rollback millrace 2 --wait --timeout 8m");
      run("kubectl rollout status deployment/millrace-control");
      awaitProgress();
      int rowsWithIds = published().ids().size();
      awaitProgress();
      assertThat(published().ids()).hasSize(rowsWithIds);
    }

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

  private static String loadSpec(boolean rollup) {
    return Gauges.streamSpec("load", "load", KAFKA, rollup, "'publishPeriod':'PT5S'");
  }

  private void upgrade(Map<String, String> datasources) throws Exception {
    Path values =
        Files.write(folder.resolve("values.json"), Json.write(Map.of("datasources", datasources)));
    run("helm upgrade millrace %s -f %s --wait --timeout 8m", CHART, values);
  }

  private void scale(String workload, int replicas) throws Exception {
    run("kubectl scale %s --replicas %d", workload, replicas);
    run("kubectl rollout status %s --timeout 5m", workload);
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
