package io.millrace.rewrite;

import static java.util.Objects.requireNonNullElse;

import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Schema;
import io.millrace.druid.time.Granularity;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A coarser time, or another choice of roll-up, for rows that are being rewritten. Null keeps what
 * a segment has.
 */
public record Regrouping(@Nullable Granularity time, @Nullable Boolean rollup) {
  public static final Regrouping NONE = new Regrouping(null, null);

  /** Throws {@link IllegalArgumentException} if a row would leave its segment's interval. */
  Block apply(Block block, Interval region) {
    Schema before = block.schema();
    Schema.Timing timing = before.timing();
    List<Column> columns = new ArrayList<>(block.columns());
    if (time != null) {
      long[] times = ((NumberColumn) block.column(Schema.TIME)).values().clone();
      Interval bucket = new Interval(0, 0);
      for (int row = 0; row < times.length; row++) {
        bucket = bucket.contains(times[row]) ? bucket : time.bucket(times[row]);
        times[row] = bucket.equals(Interval.ETERNITY) ? region.start() : bucket.start();
        if (times[row] < region.start()) {
          throw new IllegalArgumentException(
              "the queryGranularity is coarser than the segment of "
                  + region
                  + "; give a coarser segmentGranularity too");
        }
      }
      columns.set(Schema.TIME, new NumberColumn(times, new BitSet()));
      timing = new Schema.Timing(timing.field(), timing.format(), time.json());
    }
    return new Block(
        new Schema(
            before.dimensions(),
            before.metrics(),
            requireNonNullElse(rollup, before.rollup()),
            timing),
        block.count(),
        columns);
  }
}
