package io.millrace.system.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.Checkpoint;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.InProcessFleet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table that timers read, on a real broker. */
class TableTest {
  private static final Duration PERIOD = Duration.ofMillis(500);

  @TempDir Path folder;

  @Test
  void timersSeeEachChangeAndACallerWhoHasPausedSeesItAtOnce() throws InterruptedException {
    try (InProcessFleet harness = new InProcessFleet(folder)) {
      Table<Checkpoint> table = harness.fleet().checkpoints();
      assertThat(table.recent(PERIOD)).isEmpty();
      for (int offset = 1; offset <= 3; offset++) {
        Map<String, Checkpoint> change = Map.of("gauges/0", at(offset));
        table.put(change);
        Checkout.eventually("the change").until(() -> table.recent(PERIOD).equals(change));
      }

      table.put(Map.of("gauges/0", at(4)));
      table.put(Map.of("gauges/0", at(5)));
      Thread.sleep(PERIOD.multipliedBy(2).toMillis());
      assertThat(table.recent(PERIOD)).containsEntry("gauges/0", at(5));
    }
  }

  private static Checkpoint at(long offset) {
    return new Checkpoint("gauges", 0, offset, offset, 0);
  }
}
