package io.millrace.system.druid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A new datasource is checked against a Coordinator that is not the leader. */
class DruidGuardTest {
  private static final String DATASOURCES = "/druid/coordinator/v1/metadata/datasources";
  private static final String SUPERVISORS = "/druid/indexer/v1/supervisor";
  private static final String TASKS = "/druid/indexer/v1/tasks";

  private CoordinatorStub follower;
  private CoordinatorStub leader;
  private InProcessFleet fleet;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    follower = new CoordinatorStub();
    leader = new CoordinatorStub();
    follower.redirectTo(leader.url());
    leader.replies.putAll(Map.of(DATASOURCES, "[\"theirs\"]", SUPERVISORS, "[]", TASKS, "[]"));
    Path login = Files.writeString(folder.resolve("login"), "me:secret\n");
    fleet =
        new InProcessFleet(
            folder,
            Map.of(
                "druid.coordinator-url",
                follower.url(),
                "druid.coordinator-credentials-file",
                login.toString()));
  }

  @AfterEach
  void stop() {
    fleet.close();
    follower.close();
    leader.close();
  }

  @Test
  void theLoginFollowsARedirectToTheLeader() {
    assertRefused("theirs", "Druid already has theirs");
    submit("ours");

    assertThat(leader.logins).containsOnly("Basic bWU6c2VjcmV0");
  }

  @Test
  void anotherHostGetsTheLoginOnlyIfItIsNamedAsTheLeader() {
    String elsewhere = leader.url().replace("127.0.0.1", "localhost");
    follower.redirectTo(elsewhere);
    follower.replies.put("/druid/coordinator/v1/leader", follower.url());

    assertRefused("theirs", "which it does not name as its leader");
    assertThat(leader.logins).isEmpty();

    follower.replies.put("/druid/coordinator/v1/leader", elsewhere);
    assertRefused("theirs", "Druid already has theirs");
  }

  @Test
  void whatHasYetToPublishCounts() {
    leader.replies.put(SUPERVISORS, "[{\"id\":\"north\",\"spec\":" + spec("streamed") + "}]");
    assertRefused("streamed", "Druid has the supervisor north");

    leader.replies.put(TASKS, "[{\"id\":\"index_1\",\"statusCode\":\"RUNNING\"}]");
    assertRefused("loaded", "Druid has the task index_1");
  }

  @Test
  void aGuardThatCannotCheckRefuses() {
    leader.replies.remove(SUPERVISORS);
    assertRefused("ours", "set millrace.druid.metadata-url");

    leader.redirectTo(follower.url());
    leader.replies.clear();
    assertRefused("ours", "it answered 307");

    leader.close();
    assertRefused("ours", "refused until it is known whether Druid has ours");
  }

  private void assertRefused(String datasource, String words) {
    assertThatThrownBy(() -> submit(datasource)).hasMessageContaining(words);
    assertThat(fleet.fleet().specs().refresh()).isEmpty();
  }

  private void submit(String datasource) {
    fleet.submitStream(spec(datasource));
  }

  private static String spec(String datasource) {
    return Gauges.streamSpec(datasource, "gauges", InProcessFleet.servers(), false, "");
  }
}
