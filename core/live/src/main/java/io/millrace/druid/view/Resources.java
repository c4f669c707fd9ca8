package io.millrace.druid.view;

import com.google.common.primitives.Doubles;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Schema;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** What the segments of a {@link RowStore} share, and the limits that follow from its memory. */
final class Resources {
  /** Each takes several times the size of its column. */
  private static final int BUILDS_AT_ONCE = 2;

  /** What a column adds to an opened block, if that has a schema of its own. */
  private static final int SCHEMA_BYTES_PER_COLUMN = 200;

  private static final long MOST_MEMORY_THAT_HELPS = 400 << 20;

  final Scratch scratch;
  final ReadCache cache;
  final Executor merger;
  private final Semaphore builds = new Semaphore(BUILDS_AT_ONCE, true);
  private final double maxRows;
  private final double maxColumnBytes;
  private final double maxCells;
  private final double maxSchemaColumns;

  Resources(Scratch scratch, long memoryBytes, Executor merger) {
    this.scratch = scratch;
    this.merger = merger;
    cache = new ReadCache(memoryBytes / 2);
    double memory = Math.min(memoryBytes, MOST_MEMORY_THAT_HELPS);
    maxRows = memory / 400;
    maxColumnBytes = memory / 12;
    maxCells = memory / 50;
    maxSchemaColumns = memory / 4 / SCHEMA_BYTES_PER_COLUMN;
  }

  /** The share that a block takes of the most that a {@link Part} may hold. */
  double load(EncodedBlock block) {
    int columns = block.schema().columnCount();
    int largest = IntStream.range(0, columns).map(block::size).max().orElse(0);
    double load =
        Doubles.max(block.count() / maxRows, largest / maxColumnBytes, columns / maxSchemaColumns);
    return block.schema().rollup() ? Math.max(load, wholeLoad(block)) : load;
  }

  /** Whether rows may be in memory with all their columns at once. */
  boolean fitWhole(List<Part> parts, SegmentColumns columns) {
    long rows = parts.stream().mapToLong(part -> part.rows).sum();
    long bytes =
        parts.stream().flatMap(part -> part.sources.stream()).mapToLong(StoredBlock::bytes).sum();
    return rows * (Schema.FIRST_DIMENSION + columns.names().size()) <= maxCells
        && bytes <= maxColumnBytes;
  }

  /** Waits for a turn. The work must not wait for another. */
  <V> V build(Supplier<V> work) {
    builds.acquireUninterruptibly();
    try {
      return work.get();
    } finally {
      builds.release();
    }
  }

  private double wholeLoad(EncodedBlock block) {
    return Math.max(
        (double) block.count() * block.schema().columnCount() / maxCells,
        block.size() / maxColumnBytes);
  }
}
