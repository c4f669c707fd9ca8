package io.millrace.fleet.simulation;

import org.junit.jupiter.api.Test;

/**
 * Runs seeded histories. {@code -Dhistories=N} says how many, and {@code -Dseed=S} the seed of the
 * first.
 */
class SimulationTest {
  @Test
  void everyHistoryAgreesWithTheModel() {
    long first = Long.getLong("seed", 1);
    for (long seed = first; seed < first + Long.getLong("histories", 1_000); seed++) {
      try {
        new SeededHistory(seed).run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "to see this again, run `make simulate HISTORIES=1 SEED=" + seed + "`", e);
      }
    }
  }
}
