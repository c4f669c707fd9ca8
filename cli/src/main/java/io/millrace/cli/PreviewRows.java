package io.millrace.cli;

import io.millrace.columns.Block;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.SortedRows;
import io.millrace.druid.RowPrinter;
import io.millrace.ingest.Ingester;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Prints rows as they come or, if they roll up, merges them and prints them at the end. */
final class PreviewRows implements Ingester.Sink {
  private static final int MIN_ROWS_TO_MERGE = 100_000;

  private final RowPrinter printer;
  private final long limit;
  private final List<Rows> unprinted = new ArrayList<>();
  private long mergedRows;
  private long unmergedRows;
  private long count;
  private long events;

  PreviewRows(RowPrinter printer, long limit) {
    this.printer = printer;
    this.limit = limit;
  }

  @Override
  public void accept(Interval interval, Rows rows) {
    events += rows.events();
    if (!rows.schema().rollup()) {
      print(rows);
      return;
    }
    unprinted.add(rows);
    unmergedRows += rows.count();
    // Merging each time the rows have doubled keeps both time and memory in step with the result.
    if (unmergedRows > Math.max(MIN_ROWS_TO_MERGE, mergedRows)) {
      Block merged = Rollup.merge(Block.of(new Concatenation(unprinted)));
      unprinted.clear();
      unprinted.add(merged);
      mergedRows = merged.count();
      unmergedRows = 0;
    }
  }

  void finish() {
    if (!unprinted.isEmpty()) {
      print(new SortedRows(new Concatenation(unprinted), 0));
    }
  }

  boolean hasPrintedEnough() {
    return count > limit;
  }

  /** The rows so far, printed or not. */
  long count() {
    return count;
  }

  long events() {
    return events;
  }

  private void print(Rows rows) {
    int shown = (int) Math.min(rows.count(), limit - Math.min(limit, count));
    count += rows.count();
    if (shown == 0) {
      return;
    }
    Block block = Block.of(rows.slice(0, shown));
    Schema schema = block.schema();
    List<String> names =
        IntStream.range(Schema.FIRST_DIMENSION, schema.columnCount())
            .mapToObj(schema::name)
            .toList();
    long[] times = ((NumberColumn) block.column(Schema.TIME)).values();
    @Nullable Object[] values = new Object[names.size()];
    for (int row = 0; row < shown; row++) {
      for (int i = 0; i < values.length; i++) {
        values[i] = block.value(Schema.FIRST_DIMENSION + i, row);
      }
      printer.print(times[row], names, values);
    }
  }
}
