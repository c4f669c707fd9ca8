package io.millrace.system.realdruid;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Replica;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * One Druid, and the five services that publish to it, for all the tests of {@code make
 * test-druid}. They take turns. Druid's logs are in {@code target/druid/logs}.
 */
@Tag("on-request")
@ResourceLock("druid")
abstract class RealDruidFixture {
  static final Path FOLDER = Path.of("target/druid").toAbsolutePath();
  static final Duration PUBLISH_PERIOD = Duration.ofSeconds(5);
  static final DruidPeer DRUID = new DruidPeer(FOLDER);
  private static final Map<String, String> SETTINGS =
      Map.of(
          "MILLRACE_PARTITIONS",
          "12",
          "MILLRACE_DRUID_METADATA_URL",
          DRUID.metadataUrl(),
          "MILLRACE_DRUID_COORDINATOR_URL",
          "http://127.0.0.1:" + DRUID.coordinator.api().port(),
          "MILLRACE_UPKEEP_SETTLE_AFTER",
          "PT1M",
          "MILLRACE_DRUID_ZOOKEEPER",
          DruidPeer.ZOOKEEPER);

  static Endpoint millrace;

  /** The root's store closes what it holds after the last test. */
  @RegisterExtension
  static final BeforeAllCallback START =
      context -> {
        if (millrace == null) {
          start(context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL));
        }
      };

  private static void start(ExtensionContext.Store running) throws Exception {
    // An interrupted run leaves its Druid behind.
    DRUID.command("down");
    MoreFiles.deleteRecursively(FOLDER, RecursiveDeleteOption.ALLOW_INSECURE);
    running.put("druid", DRUID);
    DRUID.command("kafka-up");
    DRUID.command("up");
    List<Replica> services =
        Stream.of(
                "control-service",
                "connector-service",
                "parser-service",
                "rollup-service",
                "segment-writer")
            .map(RealDruidFixture::replica)
            .toList();
    services.forEach(replica -> running.put(replica, replica));
    services.forEach(replica -> replica.api().awaitReady());
    millrace = new Endpoint(services.get(0).api());
  }

  /** Streams are live only while a test runs replicas of the realtime service. */
  static Replica replica(String service) {
    return new Replica(service, DruidPeer.KAFKA, FOLDER, SETTINGS);
  }

  /** The path of something of a datasource's, in Millrace's API. */
  static String path(String datasource, String rest) {
    return "/millrace/v1/datasources/" + datasource + "/" + rest;
  }

  static JsonNode catalog(String datasource) {
    return millrace.get(path(datasource, "catalog"));
  }

  static void awaitPublished(String datasource, long events) {
    Checkout.eventually("every event to be published")
        .until(
            () -> millrace.api().ledger(datasource),
            ledger -> ledger.read() >= events && ledger.inFlight() == 0);
  }

  static void awaitLoaded(String datasource) {
    Checkout.eventually("Druid to load " + datasource)
        .until(
            () ->
                millrace.get("/druid/coordinator/v1/loadstatus").path(datasource).asDouble()
                    == 100);
  }
}
