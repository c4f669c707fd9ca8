package io.millrace.fleet.rejects;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;

/**
 * Rejects that differ only in their values.
 *
 * @param replayable how many of them a replay would read
 * @param first the oldest of them
 */
public record RejectGroup(
    String datasource,
    String kind,
    @Nullable String field,
    long count,
    long replayable,
    Example first) {

  private static final int MAX_SHOWN = 2_000;

  RejectGroup plus(long more, long moreReplayable) {
    return new RejectGroup(
        datasource, kind, field, count + more, replayable + moreReplayable, first);
  }

  /** One reject, with its bytes as text. */
  public record Example(
      String datasource,
      @Nullable String job,
      String origin,
      String kind,
      @Nullable String field,
      String reason,
      String event) {
    static Example of(Reject reject) {
      return new Example(
          reject.id().datasource(),
          reject.id().job(),
          reject.origin(),
          reject.kind(),
          reject.field(),
          reject.reason(),
          Ascii.truncate(reject.shown(), MAX_SHOWN, "..."));
    }
  }
}
