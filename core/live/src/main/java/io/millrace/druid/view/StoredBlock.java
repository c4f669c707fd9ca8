package io.millrace.druid.view;

import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LongSummaryStatistics;

/** An {@link EncodedBlock} in the scratch file, and the little that is known without reading it. */
final class StoredBlock extends Shared {
  final int rows;
  final long events;
  final Interval times;
  final double load;
  private final Scratch.Extent extent;

  /** The block must have rows, and be the one that the bytes hold. */
  StoredBlock(Resources resources, EncodedBlock block, ByteBuffer bytes) {
    rows = block.count();
    events = block.events();
    LongSummaryStatistics range =
        Arrays.stream(((NumberColumn) block.column(Schema.TIME)).values()).summaryStatistics();
    times = new Interval(range.getMin(), range.getMax() + 1);
    load = resources.load(block);
    extent = resources.scratch.write(bytes);
  }

  int bytes() {
    return extent.size();
  }

  Rows open() {
    return new EncodedBlock(extent);
  }

  @Override
  void free() {
    extent.free();
  }
}
