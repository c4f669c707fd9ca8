package io.millrace.control;

import io.millrace.fleet.ledger.Ledger;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the fleet is doing. Rates are for each second, over the last half minute.
 *
 * @param storedRate events that were published
 */
public record FleetStatus(
    List<Stage> stages,
    LiveStatus realtime,
    double storedRate,
    List<Datasource> datasources,
    List<String> problems,
    Advice advice) {
  /** Less than this is the usual delay of commits and fetches. */
  private static final long TOLERATED_SECONDS = 30;

  /**
   * One of the four services that data passes.
   *
   * @param waiting what it has yet to take in
   * @param held events that it has taken, and keeps until their window or segment is due
   */
  public record Stage(
      String name,
      int replicas,
      double rate,
      String rateUnit,
      long waiting,
      String waitingUnit,
      long held,
      long secondsBehind) {}

  /**
   * One datasource, with its stream and all its jobs.
   *
   * @param state streaming, suspended, loading, idle, or failed if its last job has
   * @param rate events that were read
   * @param unread records of its topics
   */
  public record Datasource(String name, String state, double rate, long unread, Ledger ledger) {}

  /**
   * What to do, in words.
   *
   * @param scale the stage that needs another replica, if one does
   */
  public record Advice(@Nullable String scale, String text) {
    /** Ingestion needs no realtime service, so what is said of that comes second. */
    Advice with(LiveStatus live) {
      return new Advice(scale, text + live.advice());
    }

    /** No stage can use more replicas than its topics have partitions. */
    static Advice of(List<Stage> stages, int partitions, boolean hasProblems) {
      Stage absent = stages.stream().filter(stage -> stage.replicas == 0).findFirst().orElse(null);
      if (absent != null) {
        return new Advice(
            absent.name, "No " + absent.name + " is running, or it is still starting.");
      }
      if (hasProblems) {
        return new Advice(null, "Mend the problems before scaling anything.");
      }
      Stage slowest = Collections.max(stages, Comparator.comparingLong(Stage::secondsBehind));
      if (slowest.secondsBehind <= TOLERATED_SECONDS) {
        return new Advice(null, "Every stage is keeping up.");
      }
      String behind =
          "The %s is about %s behind. "
              .formatted(
                  slowest.name,
                  slowest.secondsBehind < 120
                      ? slowest.secondsBehind + " s"
                      : slowest.secondsBehind / 60 + " min");
      return slowest.replicas < partitions
          ? new Advice(
              slowest.name,
              behind + "Scale it to " + Math.min(partitions, 2 * slowest.replicas) + " replicas.")
          : new Advice(
              null, behind + "It has a replica for each partition, so give them more CPU.");
    }
  }
}
