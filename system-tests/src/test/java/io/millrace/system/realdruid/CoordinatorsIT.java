package io.millrace.system.realdruid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Ran;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractIntegerAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Druids whose Coordinators are set up in other ways. */
class CoordinatorsIT extends RealDruidFixture {
  private static final int LEADER = DruidPeer.PORT_BASE + 281;
  private static final int FOLLOWER = DruidPeer.PORT_BASE + 283;
  private static final String PASSWORD = "tidal-gate";

  @TempDir private Path folder;

  @Test
  void theGuardFollowsACoordinatorToItsLeaderAndRefusesIfItCannotLogIn() throws Exception {
    try {
      startSecured("leader", LEADER);
      startSecured("follower", FOLLOWER);
      ObjectNode suspended =
          (ObjectNode) Endpoint.JSON.readTree(new Numbered("theirs").stream(500));
      HttpRequest.Builder post =
          asAdmin(LEADER, Endpoint.SUPERVISORS)
              .header("Content-Type", "application/json")
              .POST(
                  HttpRequest.BodyPublishers.ofString(suspended.put("suspended", true).toString()));
      Checkout.eventually("a supervisor")
          .until(() -> new Api(LEADER).send(post).statusCode() == 200);

      assertRun("theirs", PASSWORD, "Druid has the supervisor theirs").isNotZero();
      assertRun("ours", "wrong", "it answered 401").isNotZero();
      assertRun("ours", PASSWORD, "published ours").isZero();
    } finally {
      DRUID.command("stop", "follower", "leader");
    }
  }

  /** The datasource's name is the longest that is allowed. */
  @Test
  void withNoOverlordDruidUnloadsWhatIsReplacedOrDropped() throws Exception {
    Numbered events = new Numbered("n".repeat(174));
    Supplier<List<String>> loaded =
        () ->
            DRUID.coordinator.texts(
                "/druid/coordinator/v1/datasources/" + events.name() + "/segments");
    try {
      DRUID.command("no-overlord");
      millrace.run(Endpoint.TASKS, events.job(0, 3));
      events.awaitServed(DRUID, 3);
      List<String> old =
          Checkout.eventually("the segment to be loaded").until(loaded::get, now -> !now.isEmpty());

      millrace.run(Endpoint.TASKS, events.job(0, 5));
      String replacing =
          Checkout.eventually("the replaced segment to be unloaded")
              .until(loaded::get, now -> now.size() == 1 && !now.equals(old))
              .get(0);
      events.awaitServed(DRUID, 5);
      assertThat(longNamedFiles()).isNotEmpty();

      millrace.run(path(events.name(), "drop?interval=2025/2026"), "{}");
      millrace.run(Endpoint.TASKS, events.task("kill"));
      Checkout.eventually("the dropped segment to be unloaded")
          .until(loaded::get, now -> !now.contains(replacing));
      assertThat(longNamedFiles()).isEmpty();
    } finally {
      DRUID.command("stop", "coordinator");
      DRUID.command("up");
    }
  }

  private static List<Path> longNamedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(FOLDER.resolve("deep"))) {
      return files
          .filter(file -> file.endsWith("index.zip") && file.toString().contains("n".repeat(80)))
          .toList();
    }
  }

  private static void startSecured(String node, int port) throws Exception {
    DRUID.command("secured-up", node, PASSWORD);
    for (String role : List.of("coordinator", "indexer")) {
      Checkout.eventually("the " + node + " to know the leader")
          .until(
              () ->
                  new Api(port)
                      .send(asAdmin(port, "/druid/" + role + "/v1/leader"))
                      .body()
                      .endsWith(":" + LEADER));
    }
  }

  private static HttpRequest.Builder asAdmin(int port, String path) {
    String login = Base64.getEncoder().encodeToString(("admin:" + PASSWORD).getBytes(UTF_8));
    return new Api(port).request(path).header("Authorization", "Basic " + login);
  }

  /** Runs a job that is told of the follower, and goes on to assert on its status. */
  private AbstractIntegerAssert<?> assertRun(String name, String password, String words)
      throws IOException {
    Path login = Files.writeString(folder.resolve("login"), "admin:" + password);
    Path job = Files.writeString(folder.resolve("job.json"), new Numbered(name).job(0, 1));
    // By another name than the leader announces, so that it is another host.
    Map<String, String> settings =
        Map.of(
            "MILLRACE_DRUID_COORDINATOR_URL",
            "http://localhost:" + FOLLOWER,
            "MILLRACE_DRUID_COORDINATOR_CREDENTIALS_FILE",
            login.toString());
    Ran ran = Ran.with(settings, folder, "run", job);
    assertThat(ran.err()).contains(words);
    return assertThat(ran.status());
  }
}
