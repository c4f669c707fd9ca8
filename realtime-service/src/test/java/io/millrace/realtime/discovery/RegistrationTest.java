package io.millrace.realtime.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.testing.SetClock;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RegistrationTest {
  private static final URI URL = URI.create("http://replica.example:8100");
  private static final DruidNode NODE = new DruidNode(URL, "hot", 1);

  private final SetClock clock = new SetClock();
  private final Problems problems = new Problems(line -> {});
  private final Directory directory = new Directory();
  private boolean followed;
  private final Registration registration =
      new Registration(directory, () -> followed, problems, clock);

  private static final class Directory implements Discovery {
    private @Nullable DruidNode listed = new DruidNode(URL, "left by a crash", 0);
    private boolean down;

    @Override
    public void register(DruidNode node) throws IOException {
      list(node);
    }

    @Override
    public void deregister() throws IOException {
      list(null);
    }

    @Override
    public void close() {}

    private void list(@Nullable DruidNode node) throws IOException {
      if (down) {
        throw new IOException("it does not answer");
      }
      listed = node;
    }
  }

  @Test
  void aReplicaIsListedOnlyBetweenJoiningAndLeaving() {
    followed = true;
    run(1);
    assertThat(directory.listed).isNull();

    registration.join(NODE);
    run(600);
    assertThat(directory.listed).isEqualTo(NODE);
    assertThat(registration.isListed()).isTrue();
    assertThat(problems.current()).isEmpty();

    registration.close();
    run(1);
    assertThat(directory.listed).isNull();
    assertThat(registration.isListed()).isFalse();
  }

  @Test
  void whileDiscoveryIsDownThatIsTheOnlyProblem() {
    directory.down = true;
    registration.join(NODE);
    run(60);
    assertThat(registration.isListed()).isFalse();
    assertThat(problems.current().values()).singleElement().asString().contains("does not answer");

    directory.down = false;
    run(1);
    assertThat(registration.isListed()).isTrue();
    assertThat(problems.current()).isEmpty();
  }

  @Test
  void oneThatDruidDoesNotFollowStandsBackAndTriesAgain() {
    registration.join(NODE);
    run(20);
    assertThat(directory.listed).isEqualTo(NODE);

    run(20);
    assertThat(directory.listed).isNull();
    assertThat(problems.current().values())
        .singleElement()
        .asString()
        .contains("no server of Druid", URL.toString());

    run(10);
    assertThat(directory.listed).isEqualTo(NODE);
    followed = true;
    run(60);
    assertThat(directory.listed).isEqualTo(NODE);
    assertThat(problems.current()).isEmpty();
  }

  @Test
  void theOlderReplicaHasTheHigherPriority() {
    int older = DruidNode.joinedAt(clock.instant(), URL, "hot").priority();

    assertThat(List.of(Duration.ofMillis(10), Duration.ofDays(1)))
        .allMatch(
            later ->
                DruidNode.joinedAt(clock.instant().plus(later), URL, "hot").priority() < older);
  }

  private void run(int seconds) {
    for (int second = 0; second < seconds; second++) {
      clock.advance(Duration.ofSeconds(1));
      registration.renew();
    }
  }
}
