package io.millrace.writer;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import io.millrace.fleet.protocol.BlockContext;
import io.millrace.fleet.window.Staged;
import io.millrace.fleet.window.Window;
import io.millrace.partition.MemoryBudget;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The rows of one window that are merged together, into one segment or a few small ones. */
record Batch(Window.Key key, List<Slice> slices) {
  /** Small segments are cut from batches of this many rows, so that they still roll up well. */
  private static final long MIN_ROWS = 250_000;

  private static final long MAX_BYTES = 1L << 30;

  /** One attempt's blocks are copied to a scratch file, which this keeps from growing further. */
  static final long MAX_ATTEMPT_BYTES = 1L << 30;

  /** Rows {@code from} to {@code to} of a staged block. */
  record Slice(Staged block, int from, int to) {}

  static boolean isFull(Window window) {
    BlockContext context = window.key().context();
    return context.partitioning() == null
        && !context.open()
        && (window.rows() >= maxRows(context) || window.bytes() >= MAX_BYTES);
  }

  /** Whether a block has brought an open segment so near its size that its epoch should end. */
  static boolean isFilledBy(Staged block, Window window) {
    BlockContext context = window.key().context();
    return context.open()
        && isNearlyFull(context, window.rows(), window.bytes())
        && !isNearlyFull(context, window.rows() - block.rows(), window.bytes() - block.bytes());
  }

  /** The full batches of each window, and the rest of it too if it is due. */
  static List<Batch> plan(List<Window> windows, Predicate<Window> isDue) {
    List<Batch> batches = new ArrayList<>();
    long bytes = 0;
    for (Window window : windows) {
      for (Batch batch : cut(window, isDue.test(window))) {
        bytes += batch.bytes();
        if (bytes > MAX_ATTEMPT_BYTES && !batches.isEmpty()) {
          return batches;
        }
        batches.add(batch);
      }
    }
    return batches;
  }

  long bytes() {
    return slices.stream().mapToLong(slice -> slice.block.bytes()).sum();
  }

  /** Two batches that together have the same rows, in the same order. */
  List<Batch> halves() {
    if (slices.size() > 1) {
      return Lists.partition(slices, (slices.size() + 1) / 2).stream()
          .map(half -> new Batch(key, half))
          .toList();
    }
    Slice only = slices.get(0);
    int middle = (only.from + only.to) / 2;
    return List.of(
        new Batch(key, List.of(new Slice(only.block, only.from, middle))),
        new Batch(key, List.of(new Slice(only.block, middle, only.to))));
  }

  private static List<Batch> cut(Window window, boolean toTheEnd) {
    if (window.key().context().partitioning() != null) {
      List<Slice> all =
          window.blocks().stream().map(block -> new Slice(block, 0, block.run().rows())).toList();
      return List.of(new Batch(window.key(), all));
    }
    long maxRows = maxRows(window.key().context());
    List<Batch> batches = new ArrayList<>();
    List<Slice> slices = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (Staged block : window.blocks()) {
      for (int from = block.firstRow(); from < block.run().rows(); ) {
        int to = (int) Math.min(block.run().rows(), from + maxRows - rows);
        slices.add(new Slice(block, from, to));
        rows += to - from;
        bytes += block.bytes();
        from = to;
        if (rows == maxRows || bytes >= MAX_BYTES) {
          batches.add(new Batch(window.key(), slices));
          slices = new ArrayList<>();
          rows = 0;
          bytes = 0;
        }
      }
    }
    if (toTheEnd && !slices.isEmpty()) {
      batches.add(new Batch(window.key(), slices));
    }
    return batches;
  }

  /**
   * Rows go on arriving for a second or two. Past the limits of memory, they would need a second
   * file.
   */
  private static boolean isNearlyFull(BlockContext context, long rows, long bytes) {
    return rows >= Math.min(0.98 * context.maxRowsPerSegment(), 0.9 * MemoryBudget.ofHeap().rows())
        || bytes >= 0.8 * MAX_BYTES;
  }

  private static long maxRows(BlockContext context) {
    if (context.open()) {
      return MemoryBudget.ofHeap().rows();
    }
    long perSegment = context.maxRowsPerSegment();
    long wholeSegments = perSegment * LongMath.divide(MIN_ROWS, perSegment, RoundingMode.CEILING);
    return Math.min(wholeSegments, MemoryBudget.ofHeap().rows());
  }
}
