package io.millrace.partition;

import io.millrace.columns.Concatenation;
import io.millrace.columns.Rows;
import io.millrace.druid.aggregator.States;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The memory that building one segment may take.
 *
 * @param rows the most that are sorted at once
 * @param dictionaryBytes for the distinct values of one column
 * @param cacheBytes for columns that would otherwise be read twice
 * @param groupBytes of blocks that are whole in memory while they are dealt out or merged
 */
public record Budget(long rows, long dictionaryBytes, long cacheBytes, long groupBytes) {
  /** Sorting and writing hold about this many bytes for each row, beside the dictionaries. */
  private static final int HEAP_BYTES_PER_ROW = 96;

  /** A small build has this share of the budget, and turns of its own. */
  private static final int SMALL_SHARE = 4;

  private static final Lock TURN = new ReentrantLock(true);
  private static final Lock SMALL_TURN = new ReentrantLock(true);

  /** Takes sorted rows. */
  public interface Writer {
    void write(Rows sorted) throws IOException;
  }

  public static Budget ofHeap() {
    long heap = Runtime.getRuntime().maxMemory();
    return new Budget(heap / HEAP_BYTES_PER_ROW, Math.min(heap / 4, 1 << 30), heap / 8, 8 << 20);
  }

  /** Blocks of a few bytes need not wait for a large build to end. */
  public static Budget forInput(long bytes, long rows) {
    Budget whole = ofHeap();
    Budget small =
        new Budget(
            whole.rows / SMALL_SHARE,
            whole.dictionaryBytes / SMALL_SHARE,
            whole.cacheBytes / SMALL_SHARE,
            whole.groupBytes);
    return bytes <= small.cacheBytes && rows <= small.rows / 2 ? small : whole;
  }

  /**
   * Sorts rows, and has them written. Threads take turns, since each may use the whole budget.
   * Throws {@link TooLargeException}, at once or when a column is read, if the rows do not fit.
   */
  public void build(List<? extends Rows> parts, Writer writer) throws IOException {
    Lock turn = rows <= ofHeap().rows / SMALL_SHARE ? SMALL_TURN : TURN;
    turn.lock();
    try {
      writer.write(States.sorted(new Concatenation(parts, dictionaryBytes), cacheBytes));
    } finally {
      turn.unlock();
    }
  }
}
