package io.millrace.control;

import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.ingest.NulledCount;
import java.util.List;
import java.util.stream.LongStream;

/** Druid's counts of events. */
public record RowStats(
    long processed,
    long processedBytes,
    long processedWithError,
    long thrownAway,
    long unparseable) {
  /**
   * Druid counts the events that have a bad number, and Millrace the values, so the worst column
   * stands for them.
   */
  static RowStats of(PipelineState state) {
    Ledger ledger = Ledger.of(List.of(state));
    long kept = ledger.read() - ledger.filtered() - ledger.rejected();
    long flawed =
        Math.min(kept, ledger.notNumbers().stream().mapToLong(NulledCount::count).max().orElse(0));
    return new RowStats(
        kept - flawed,
        state.counts().get(Counter.INPUT_BYTES),
        flawed,
        ledger.filtered(),
        ledger.rejected());
  }

  /** In the order of the components. */
  double[] values() {
    return LongStream.of(processed, processedBytes, processedWithError, thrownAway, unparseable)
        .asDoubleStream()
        .toArray();
  }
}
