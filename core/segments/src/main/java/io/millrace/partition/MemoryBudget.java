package io.millrace.partition;

import io.millrace.columns.Concatenation;
import io.millrace.columns.Rows;
import io.millrace.columns.SortedRows;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * The memory that building one segment may take.
 *
 * @param rows the most that are sorted at once
 * @param dictionaryBytes for the distinct values of one column
 * @param cacheBytes for columns that would otherwise be read twice
 * @param groupBytes of blocks that are whole in memory while they are dealt out or merged
 */
public record MemoryBudget(long rows, long dictionaryBytes, long cacheBytes, long groupBytes) {
  /** Sorting and writing hold about this many bytes for each row, beside the dictionaries. */
  private static final int HEAP_BYTES_PER_ROW = 96;

  /** A small build has this share of the budget, and turns of its own. */
  private static final int SMALL_SHARE = 4;

  /** A small build weighs from 1 to this, by its size. */
  private static final int HEAVIEST = 4;

  private static final Semaphore TURN = new Semaphore(1, true);

  /** Light builds run side by side, so that one whose storage hangs does not stop the rest. */
  private static final Semaphore SMALL_TURNS = new Semaphore(HEAVIEST + 2, true);

  /** Takes sorted rows. */
  public interface Writer {
    void write(Rows sorted) throws IOException;
  }

  public static MemoryBudget ofHeap() {
    long heap = Runtime.getRuntime().maxMemory();
    return new MemoryBudget(
        heap / HEAP_BYTES_PER_ROW, Math.min(heap / 4, 1 << 30), heap / 8, 8 << 20);
  }

  /** Like {@link #build}, but blocks of a few bytes need not wait for a large build to end. */
  public static void buildBySize(List<? extends Rows> parts, long bytes, Writer writer)
      throws IOException {
    MemoryBudget whole = ofHeap();
    MemoryBudget small =
        new MemoryBudget(
            whole.rows / SMALL_SHARE,
            whole.dictionaryBytes / SMALL_SHARE,
            whole.cacheBytes / SMALL_SHARE,
            whole.groupBytes);
    long rows = parts.stream().mapToLong(Rows::count).sum();
    double load = Math.max((double) bytes / small.cacheBytes, 2.0 * rows / small.rows);
    if (load <= 1) {
      small.build(parts, writer, SMALL_TURNS, Math.max(1, (int) Math.ceil(load * HEAVIEST)));
    } else {
      whole.build(parts, writer);
    }
  }

  /**
   * Sorts rows, and has them written. Threads take turns, since each may use the whole budget.
   * Throws {@link TooLargeException}, at once or when a column is read, if the rows do not fit.
   */
  public void build(List<? extends Rows> parts, Writer writer) throws IOException {
    build(parts, writer, TURN, 1);
  }

  private void build(List<? extends Rows> parts, Writer writer, Semaphore turns, int weight)
      throws IOException {
    turns.acquireUninterruptibly(weight);
    try {
      writer.write(new SortedRows(new Concatenation(parts, dictionaryBytes), cacheBytes));
    } finally {
      turns.release(weight);
    }
  }
}
