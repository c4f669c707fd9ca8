package io.millrace.system.peon;

import static io.millrace.system.peon.Peon.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.druid.query.Encoding;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.stage.Problems;
import io.millrace.system.fixtures.Certificates;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperDiscoveryTest {
  private static final String PEONS = "/druid/internal-discovery/PEON";

  @TempDir private Path folder;
  private final int port = Checkout.freePort();
  private final Lifecycle parts = new Lifecycle(new Problems(line -> {}));

  @AfterEach
  void stop() {
    parts.close();
  }

  @Test
  void aReplicaIsListedAsAPeonFromJoiningToLeaving() throws Exception {
    EmbeddedZooKeeper server = server("data");
    Certificates own = Certificates.make(folder, "localhost");
    Peon older = peon(Map.of("druid.tier", "live"));
    Peon younger =
        peon(
            Map.of(
                "realtime.tls.certificate-file",
                own.certificate().toString(),
                "realtime.tls.key-file",
                own.key().toString()));
    older.druid().join();
    awaitPeons(server, older);
    younger.druid().join();
    awaitPeons(server, older, younger);

    ZooKeeper reader = client();
    JsonNode plain = Encoding.JSON.read(reader.getData(node(older), false, null));
    JsonNode secure = Encoding.JSON.read(reader.getData(node(younger), false, null));
    int priority = plain.findValue("priority").asInt();
    assertThat(plain)
        .isEqualTo(
            json(
                """
        {'druidNode':{'service':'millrace/realtime','host':'127.0.0.1','plaintextPort':%d,'enablePlaintextPort':true,'enableTlsPort':false},
         'nodeType':'peon',
         'services':{'dataNodeService':{'type':'dataNodeService','tier':'live','maxSize':0,'serverType':'indexer-executor','priority':%d}}}"""
                    .formatted(older.http().url().getPort(), priority)));
    assertThat(secure.path("druidNode"))
        .isEqualTo(
            json(
                "{'service':'millrace/realtime','host':'127.0.0.1','tlsPort':%d,'enablePlaintextPort':false,'enableTlsPort':true}"
                    .formatted(younger.http().url().getPort())));
    // The difference is right even where the numbers wrap.
    assertThat(priority - secure.findValue("priority").asInt()).isPositive();

    older.druid().leave();
    assertThat(server.peons()).containsExactly(younger.address());
  }

  @Test
  void itOutlastsAZooKeeperThatIsDownEndsItsSessionOrLosesItsData() throws Exception {
    Peon peon = peon(Map.of());
    peon.druid().join();
    peon.awaitProblem("ZooKeeper at 127.0.0.1:" + port + " does not answer");
    assertThat(peon.druid().isDiscoverable()).isFalse();

    EmbeddedZooKeeper server = server("data");
    awaitPeons(server, peon);
    ZooKeeper reader = client();
    long session = reader.exists(node(peon), false).getEphemeralOwner();
    server.expireSessions();
    Checkout.eventually("a new session")
        .until(() -> reader.exists(node(peon), false).getEphemeralOwner() != session);

    server.close();
    peon.awaitProblem("does not answer");
    awaitPeons(server("empty"), peon);
    Checkout.eventually("no problem")
        .until(() -> !peon.problems.current().containsKey("Druid's discovery"));
  }

  @Test
  void theNodeOfADeadProcessIsReplacedAndThatOfARivalIsReported() throws Exception {
    EmbeddedZooKeeper server = server("data");
    int own = Checkout.freePort();
    String node = PEONS + "/127.0.0.1:" + own;
    ZooKeeper other = client();
    for (String parent : List.of("/druid", "/druid/internal-discovery", PEONS)) {
      other.create(parent, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }
    other.create(node, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL);

    Peon peon = peon(Map.of("realtime.port", String.valueOf(own)));
    peon.druid().join();
    Checkout.eventually("its own node").until(() -> other.getData(node, false, null).length > 0);

    other.multi(
        List.of(
            Op.delete(node, -1),
            Op.create(node, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.EPHEMERAL)));
    peon.awaitProblem("another process announces 127.0.0.1:" + own);
    peon.druid().leave();
    assertThat(server.peons()).containsExactly(peon.address());
  }

  @Test
  void aProtectedDruidNeedsItsLoginAndKeepsTheNodeToItself() throws Exception {
    server("data");
    ZooKeeper druid = client();
    druid.addAuthInfo("digest", "druid:hunter2".getBytes(UTF_8));
    druid.create("/secure", new byte[0], ZooDefs.Ids.CREATOR_ALL_ACL, CreateMode.PERSISTENT);
    Path login = Files.writeString(folder.resolve("login"), "druid:guess\n");
    Peon peon =
        peon(
            Map.of(
                "druid.zookeeper-base-path",
                "/secure/",
                "druid.zookeeper-credentials-file",
                login.toString()));
    peon.druid().join();
    peon.awaitProblem("must hold Druid's own login");
    assertThat(peon.problems.current().toString()).doesNotContain("guess");

    Files.writeString(login, "druid:hunter2\n");
    String node = "/secure/internal-discovery/PEON/" + peon.address();
    Checkout.eventually("the node").until(() -> druid.getData(node, false, null).length > 0);
    assertThatThrownBy(() -> client().getData(node, false, null))
        .isInstanceOf(KeeperException.NoAuthException.class);
  }

  private EmbeddedZooKeeper server(String data) throws IOException, InterruptedException {
    return parts.own(new EmbeddedZooKeeper(Files.createDirectories(folder.resolve(data)), port));
  }

  private ZooKeeper client() throws IOException {
    return parts.own(new ZooKeeper("127.0.0.1:" + port, 20_000, event -> {}));
  }

  private Peon peon(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("druid.zookeeper", "127.0.0.1:" + port);
    return parts.own(new Peon(folder, all));
  }

  private static String node(Peon peon) {
    return PEONS + "/" + peon.address();
  }

  private static void awaitPeons(EmbeddedZooKeeper server, Peon... peons) {
    Checkout.eventually("the nodes")
        .untilAsserted(
            () ->
                assertThat(server.peons())
                    .hasSameElementsAs(Arrays.stream(peons).map(Peon::address).toList()));
  }
}
