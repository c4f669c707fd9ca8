package io.millrace.fleet.ledger;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Hop;
import io.millrace.fleet.protocol.PipelineState;

/**
 * The work that waits for each stage. Autoscalers read it.
 *
 * @param connector files that jobs have yet to read
 * @param parser records of streams' topics that are unread
 * @param rollup events on their way to, or held by, the roll-up
 * @param writer events on their way to, or held by, the writers, but for those that they hold in
 *     open segments
 */
public record Lag(long connector, long parser, long rollup, long writer) {
  public static final Lag NONE = new Lag(0, 0, 0, 0);

  public static Lag of(PipelineState state) {
    Counts counts = state.counts();
    PipelineState.Open open = state.open();
    long kept = open == null ? 0 : open.events() - open.inRollup();
    return new Lag(
        counts.get(Counter.SPLITS_PLANNED) - counts.get(Counter.SPLITS_FINISHED),
        0,
        state.pending(Hop.PARSED),
        Math.max(counts.inTransit(Hop.ROLLED_UP), state.pending(Hop.ROLLED_UP) - kept));
  }

  public Lag plus(Lag other) {
    return new Lag(
        connector + other.connector,
        parser + other.parser,
        rollup + other.rollup,
        writer + other.writer);
  }
}
