package io.millrace.preview;

import com.google.common.collect.Lists;
import io.millrace.columns.Block;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.SortedRows;
import io.millrace.columns.TooLargeException;
import io.millrace.druid.reader.RowPrinter;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.ingest.Ingester;
import io.millrace.segment.SegmentZip;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Prints rows as they come or, if they roll up, merges them and prints them at the end.
 *
 * <p>Nested values and sketches take their last shape in a segment, so they are shown from one.
 */
public final class PreviewRows implements Ingester.Sink {
  private static final int MIN_ROWS_TO_MERGE = 100_000;

  /** Rows that do not roll up are shown from segments of up to this many. */
  private static final int MAX_ROWS_HELD = 500_000;

  private final RowPrinter printer;
  private final long limit;
  private final NavigableMap<Interval, List<Rows>> unprinted =
      new TreeMap<>(Comparator.comparingLong(Interval::start));
  private long mergedRows;
  private long unmergedRows;
  private long count;
  private long events;

  public PreviewRows(RowPrinter printer, long limit) {
    this.printer = printer;
    this.limit = limit;
  }

  @Override
  public void accept(Interval interval, Rows rows) {
    events += rows.events();
    if (!rows.schema().rollup() && (hasPrintedEnough() || !rows.schema().hasComplexColumns())) {
      print(interval, rows);
      return;
    }
    unprinted.computeIfAbsent(interval, same -> new ArrayList<>()).add(rows);
    unmergedRows += rows.count();
    if (!rows.schema().rollup() && unmergedRows > Math.min(limit, MAX_ROWS_HELD)) {
      finish();
    } else if (rows.schema().rollup() && unmergedRows > Math.max(MIN_ROWS_TO_MERGE, mergedRows)) {
      // Merging each time the rows have doubled keeps both time and memory in step with the result.
      unprinted.replaceAll(
          (same, parts) -> Lists.<Rows>newArrayList(Rollup.merge(new Concatenation(parts))));
      mergedRows = unprinted.values().stream().mapToLong(parts -> parts.get(0).count()).sum();
      unmergedRows = 0;
    }
  }

  /** Prints what is still held. */
  public void finish() {
    unprinted.forEach(
        (interval, parts) -> print(interval, new SortedRows(new Concatenation(parts), 0)));
    unprinted.clear();
    unmergedRows = 0;
  }

  public boolean hasPrintedEnough() {
    return count > limit;
  }

  /** The rows so far, printed or not. */
  public long count() {
    return count;
  }

  public long events() {
    return events;
  }

  private void print(Interval interval, Rows rows) {
    int shown = (int) Math.min(rows.count(), limit - Math.min(limit, count));
    count += rows.count();
    if (shown > 0 && rows.schema().hasComplexColumns()) {
      printFromSegment(
          interval, shown == rows.count() ? rows : new SortedRows(rows.slice(0, shown), 0));
    } else if (shown > 0) {
      printPlain(Block.of(rows.slice(0, shown)));
    }
  }

  private void printFromSegment(Interval interval, Rows rows) {
    try {
      ByteArrayOutputStream zip = new ByteArrayOutputStream();
      SegmentZip.write(rows, interval, zip, 0);
      try (SegmentReader segment = new SegmentReader(new ByteArrayInputStream(zip.toByteArray()))) {
        segment.scan(Interval.ETERNITY, printer);
      }
    } catch (TooLargeException e) {
      printFromSegment(interval, rows.slice(0, rows.count() / 2));
      printFromSegment(interval, rows.slice(rows.count() / 2, rows.count()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void printPlain(Block block) {
    Schema schema = block.schema();
    List<String> names =
        IntStream.range(Schema.FIRST_DIMENSION, schema.columnCount())
            .mapToObj(schema::name)
            .toList();
    long[] times = ((NumberColumn) block.column(Schema.TIME)).values();
    @Nullable Object[] values = new Object[names.size()];
    for (int row = 0; row < times.length; row++) {
      for (int i = 0; i < values.length; i++) {
        values[i] = block.value(Schema.FIRST_DIMENSION + i, row);
      }
      printer.print(times[row], names, values);
    }
  }
}
