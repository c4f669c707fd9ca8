package io.millrace.fleet.protocol;

/**
 * When a stage should pass staged rows on, in epoch milliseconds.
 *
 * <p>A live stream's deadline is firm: the end of the publish period. A backlog's is put off by
 * each later block, so that its segments fill up.
 */
public record Deadline(long at, boolean firm) {
  /** Wait for more: until a later block says otherwise, or the job is flushed. */
  public static final Deadline NONE = new Deadline(Long.MAX_VALUE / 2, false);

  public static Deadline endOfPeriod(long now, long periodMillis) {
    return new Deadline((now / periodMillis + 1) * periodMillis, true);
  }
}
