package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.base.Stopwatch;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Replica;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Druid's Coordinator loads nothing while a server that it knows of does not answer it. */
class LiveNeighboursIT extends LiveFixture {
  private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);

  /** Far longer than a job of one row, and Druid's loading of it, take. */
  private static final Duration USUAL = Duration.ofSeconds(30);

  private int loads;

  @Test
  void druidLoadsOtherDatasourcesWhileAReplicaStartsIsSlowOrIsDead() throws Exception {
    load("With no replica", USUAL);

    Replica replica = startReplica();
    do {
      load("While a replica starts", USUAL);
    } while (listed() == 0);

    try (var slow = new Watch<>(Duration.ofMillis(200), () -> freeze(replica))) {
      load("While it is frozen for nine tenths of the time", USUAL);
      assertThat(slow.looks()).isNotEmpty();
      assertThat(listed()).isOne();
    }

    replica.kill();
    load("After it is killed", USUAL.plus(SESSION_TIMEOUT));
  }

  private void load(String when, Duration limit) {
    Numbered other = new Numbered("neighbour_" + loads++);
    Stopwatch time = Stopwatch.createStarted();
    millrace.run(Endpoint.TASKS, other.job(0, 1));
    other.awaitServed(DRUID, 1);
    System.out.printf("%s, another datasource is served after %s.%n", when, time);
    assertThat(time.elapsed()).as(when).isLessThan(limit);
  }

  /** For too short a time to end its session in ZooKeeper. */
  private static Replica freeze(Replica replica) {
    assertThatCode(
            () -> {
              Checkout.signal(replica.process(), "STOP");
              Thread.sleep(SESSION_TIMEOUT.toMillis() * 3 / 10);
              Checkout.signal(replica.process(), "CONT");
            })
        .doesNotThrowAnyException();
    return replica;
  }
}
