package io.millrace.druid.aggregator;

import static java.util.Objects.requireNonNull;

import io.millrace.columns.Aggregate;
import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Items;
import io.millrace.columns.Metric;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.RunningTotals;
import io.millrace.columns.SortedRows;
import io.millrace.columns.StateColumn;
import io.millrace.columns.TextColumn;
import java.util.Optional;
import java.util.function.Supplier;

/** Merges and finishes the states of aggregates. */
public final class States {
  /** A row's items become a sketch past this size. Below it, the sketch would save little. */
  private static final int COMPACT_FROM_BYTES = 2 << 10;

  private States() {}

  /** The rows in memory, merged if their schema says so. */
  public static Block rolledUp(Rows rows) {
    Block block = Block.of(rows);
    return block.schema().rollup() ? Rollup.merge(block, States::compact, States::totals) : block;
  }

  /** The rows as a segment holds them. See {@link SortedRows}. */
  public static SortedRows sorted(Rows rows, long cacheBytes) {
    return new SortedRows(rows, cacheBytes, States::totals);
  }

  private static Optional<RunningTotals> totals(
      Metric metric, Supplier<Column> column, int groups) {
    return metric.aggregate() instanceof Aggregate.Reduction spec
        ? Optional.of(new Reducer(metric.name(), spec).totals((StateColumn) column.get(), groups))
        : Optional.empty();
  }

  /** This is the {@link StateColumn.Compactor} of every roll-up. */
  public static StateColumn compact(Metric metric, StateColumn column) {
    Aggregate aggregate = requireNonNull(metric.aggregate());
    if (aggregate instanceof Aggregate.Pick pick) {
      return Picks.compact(pick, column);
    }
    Reducer reducer =
        aggregate instanceof Aggregate.Reduction spec ? new Reducer(metric.name(), spec) : null;
    StateColumn.Builder compacted = new StateColumn.Builder();
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      compacted.startRow(row);
      if (column.length(row) < COMPACT_FROM_BYTES) {
        compacted.addRow(column, row);
      } else if (reducer != null) {
        reducer.reduce(items, row, compacted);
      } else {
        byte[] sketch = sketch(aggregate, items.of(row));
        if (sketch.length < column.length(row)) {
          compacted.add(Items.Kind.PARTIAL, sketch);
        } else {
          compacted.addRow(column, row);
        }
      }
    }
    return compacted.build(column.rows());
  }

  /** Each row's number or text, or the bytes of its sketch. */
  public static Column finish(Metric metric, StateColumn column) {
    Aggregate aggregate = requireNonNull(metric.aggregate());
    if (aggregate instanceof Aggregate.Reduction reduction) {
      return new Reducer(metric.name(), reduction).finish(column);
    }
    if (aggregate instanceof Aggregate.Pick pick) {
      return Picks.values(pick, column);
    }
    TextColumn.Builder sketches = new TextColumn.Builder(column.rows());
    Items items = new Items(column);
    for (int row = 0; row < column.rows(); row++) {
      byte[] sketch = sketch(aggregate, items.of(row));
      if (sketch.length > 0) {
        sketches.set(row, sketch, 0, sketch.length);
      }
    }
    return sketches.build(column.rows());
  }

  /** What Druid stores for one row of a sketch column. */
  public static byte[] sketch(Aggregate aggregate, Items items) {
    return Sketch.of(aggregate).addAll(items).toBytes();
  }

  /** The name under which Druid knows a column of sketches. */
  public static String columnType(Aggregate aggregate) {
    return Sketch.of(aggregate).columnType();
  }

  /**
   * A sketch from an event, serialized anew. Throws {@link IllegalArgumentException} if it is none.
   */
  public static byte[] checked(Aggregate aggregate, byte[] serialized) {
    Sketch sketch = Sketch.of(aggregate);
    try {
      if (serialized.length > 0) {
        sketch.merge(serialized);
      }
      return sketch.toBytes();
    } catch (RuntimeException | AssertionError e) {
      throw new IllegalArgumentException("not a " + sketch.columnType(), e);
    }
  }
}
