package io.millrace.writer;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.druid.time.Granularity;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a batch whose blocks span many segments into a batch for each segment. The blocks are sorted
 * by time, so each batch takes rows from the front of what is left of them.
 */
final class SegmentCutter extends AbstractIterator<Batch> {
  private final BlockContext context;
  private final Granularity granularity;
  private final Queue<Rest> rests = new PriorityQueue<>(Comparator.comparingLong(Rest::firstTime));

  private record Rest(Staged block, long[] times, int from, int to) {
    long firstTime() {
      return times[from];
    }
  }

  /** Throws if a block is damaged. */
  SegmentCutter(Batch batch, Spool spool) {
    context = batch.key().context();
    granularity = Granularity.parse(requireNonNull(context.toSplitBy()));
    for (Batch.Slice slice : batch.slices()) {
      Rows rows = new EncodedBlock(spool.source(slice.block()));
      long[] times = ((NumberColumn) rows.column(Schema.TIME)).values();
      Objects.checkFromToIndex(slice.from(), slice.to(), times.length);
      rests.add(new Rest(slice.block(), times, slice.from(), slice.to()));
    }
  }

  @Override
  protected @Nullable Batch computeNext() {
    if (rests.isEmpty()) {
      return endOfData();
    }
    Interval segment = granularity.bucket(rests.element().firstTime());
    List<Batch.Slice> slices = new ArrayList<>();
    while (!rests.isEmpty() && segment.contains(rests.element().firstTime())) {
      Rest rest = rests.remove();
      int end = rest.from;
      while (end < rest.to && segment.contains(rest.times[end])) {
        end++;
      }
      slices.add(new Batch.Slice(rest.block, rest.from, end));
      if (end < rest.to) {
        rests.add(new Rest(rest.block, rest.times, end, rest.to));
      }
    }
    slices.sort(Comparator.comparingLong(slice -> slice.block().offset()));
    return new Batch(new Window.Key(context.toBeSplitBy(null), segment), slices);
  }
}
