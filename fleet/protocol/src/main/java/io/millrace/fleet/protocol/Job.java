package io.millrace.fleet.protocol;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * How a batch job stands. One that has failed still goes through its phases, to clear up.
 *
 * @param startedOver whether it has failed, and its next attempt has taken its place
 * @param undoneAt when it was rolled back, by the same clock as {@code endedAt}
 */
public record Job(
    Phase phase,
    boolean append,
    long maxRejects,
    @Nullable Double maxRejectShare,
    @Nullable String failure,
    @Nullable Long endedAt,
    boolean startedOver,
    @Nullable Long undoneAt) {
  public static final Job SUBMITTED =
      new Job(Phase.PLANNING, false, Long.MAX_VALUE, null, null, null, false, null);

  /** In order. */
  public enum Phase {
    PLANNING,
    READING,
    ROLLING_UP,
    WRITING,
    PUBLISHING,
    ENDED
  }

  public Job in(Phase next) {
    return with(next, failure, null, startedOver, undoneAt);
  }

  public Job ended(long now) {
    return with(Phase.ENDED, failure, now, startedOver, undoneAt);
  }

  /** The catalog has the last word, even on a job that had got as far as its commit. */
  public Job refused(String reason, long now) {
    return phase == Phase.ENDED
        ? this
        : with(Phase.ENDED, requireNonNullElse(failure, reason), now, startedOver, undoneAt);
  }

  /** The first failure stands, and none can follow the commit. */
  public Job failed(String reason) {
    boolean committed = phase == Phase.PUBLISHING || phase == Phase.ENDED;
    return failure != null || committed ? this : with(phase, reason, null, false, undoneAt);
  }

  public Job startingOver() {
    return with(phase, failure, endedAt, true, undoneAt);
  }

  public Job undone(long now) {
    return with(phase, failure, endedAt, startedOver, now);
  }

  /** Druid's word for it. */
  public String status() {
    if (failure != null) {
      return "FAILED";
    }
    return phase == Phase.ENDED ? "SUCCESS" : "RUNNING";
  }

  /** True from its commit on. */
  public boolean hasSucceeded() {
    return failure == null && (phase == Phase.PUBLISHING || phase == Phase.ENDED);
  }

  public boolean isOver() {
    return failure != null || phase == Phase.ENDED;
  }

  private Job with(
      Phase next,
      @Nullable String reason,
      @Nullable Long ended,
      boolean again,
      @Nullable Long undone) {
    return new Job(next, append, maxRejects, maxRejectShare, reason, ended, again, undone);
  }
}
