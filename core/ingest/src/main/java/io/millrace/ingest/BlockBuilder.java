package io.millrace.ingest;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.Items;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rollup;
import io.millrace.columns.Schema;
import io.millrace.columns.StateColumn;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.druid.aggregator.PickAggregator;
import io.millrace.event.BadEventException;
import io.millrace.pipeline.Pipeline;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Appends events to the columns of one block.
 *
 * <p>A row counts only once every column has taken it, so a rejected event is simply overwritten.
 */
final class BlockBuilder {
  static final int INITIAL_ROWS = 256;

  private static final int MAX_BYTES = 1 << 20;

  /** Roll-up shrinks a block, and the more so the more rows it sees at once. */
  private static final int MAX_BYTES_BEFORE_ROLLUP = 4 << 20;

  private static final int SIZE_CHECK_BYTES = 32 << 10;

  private final Schema schema;
  private final int maxRowBytes;
  private final RowTimes rowTimes;
  private final NumberColumn.Builder times = new NumberColumn.Builder(INITIAL_ROWS);

  private final List<Appender> listed;
  private final DiscoveredColumns discovered;

  // The same columns by their class, so that each loop calls one method.
  private final TextAppender[] texts;
  private final NumberAppender[] numbers;
  private final StateAppender[] states;

  private int rows;
  private long uncheckedBytes;

  BlockBuilder(Pipeline pipeline, List<Appender> listed, DiscoveredColumns discovered) {
    this.listed = listed;
    this.discovered = discovered;
    schema = pipeline.schema();
    maxRowBytes = pipeline.tuning().limits().eventBytes();
    rowTimes = new RowTimes(pipeline.segments().buckets());
    texts = listed.stream().filter(TextAppender.class::isInstance).toArray(TextAppender[]::new);
    numbers =
        listed.stream().filter(NumberAppender.class::isInstance).toArray(NumberAppender[]::new);
    states = listed.stream().filter(StateAppender.class::isInstance).toArray(StateAppender[]::new);
  }

  static boolean hasValue(Column column, int rows) {
    if (column instanceof TextColumn text) {
      return Arrays.stream(text.ids()).anyMatch(id -> id != Texts.NULL);
    }
    if (column instanceof StateColumn state) {
      Items items = new Items(state);
      return IntStream.range(0, rows)
          .anyMatch(row -> items.of(row).next() && !PickAggregator.isNull(items));
    }
    return ((NumberColumn) column).nulls().cardinality() < rows;
  }

  /** Adds the current event, unless its time is outside the spec's intervals. */
  boolean add(long time) {
    long rowTime = rowTimes.of(time);
    if (rowTime == RowTimes.OUTSIDE) {
      return false;
    }
    times.set(rows, rowTime);
    for (NumberAppender column : numbers) {
      column.append(rows);
    }
    long bytes = discovered.append(rows);
    for (TextAppender column : texts) {
      bytes += column.append(rows);
    }
    for (StateAppender column : states) {
      bytes += column.append(rows);
    }
    if (bytes > maxRowBytes) {
      throw BadEventException.tooLarge("what would be stored of the event", maxRowBytes);
    }

    rows++;
    uncheckedBytes += bytes + fixedBytesPerRow();
    return true;
  }

  boolean isFull() {
    if (uncheckedBytes < SIZE_CHECK_BYTES) {
      return false;
    }
    uncheckedBytes = 0;
    long stateBytes = Arrays.stream(states).mapToLong(each -> each.column().byteCount()).sum();
    long bytes = stateBytes + rows * fixedBytesPerRow();
    for (TextAppender column : Iterables.concat(Arrays.asList(texts), discovered.appenders())) {
      bytes += column.dictionaryBytes();
    }
    // All the states may roll up into one row, which must still fit a record.
    return stateBytes >= MAX_BYTES
        || bytes >= (schema.rollup() ? MAX_BYTES_BEFORE_ROLLUP : MAX_BYTES);
  }

  /**
   * Hands over the rows, rolled up if the schema says so.
   *
   * @param unvalued loses the names of the listed columns that have a value
   */
  void emit(Consumer<Block> sink, Set<String> unvalued) {
    if (rows == 0) {
      return;
    }
    Block block = build();
    for (int index = Schema.FIRST_DIMENSION;
        index < block.columns().size() && !unvalued.isEmpty();
        index++) {
      if (unvalued.contains(block.schema().name(index)) && hasValue(block.column(index), rows)) {
        unvalued.remove(block.schema().name(index));
      }
    }
    sink.accept(Rollup.merge(block));
  }

  private long fixedBytesPerRow() {
    return (long) Long.BYTES * (1 + numbers.length)
        + 2L * (texts.length + discovered.appenders().size());
  }

  private Block build() {
    long[] ones = new long[rows];
    Arrays.fill(ones, 1);
    List<Column> columns =
        Lists.newArrayList(times.build(rows), new NumberColumn(ones, new BitSet()));
    listed.forEach(column -> columns.add(column.build(rows)));
    Map<Dimension, Column> found = discovered.build(rows);
    columns.addAll(schema.firstMetric(), found.values());
    return new Block(
        schema.withDimensions(
            ImmutableList.copyOf(Iterables.concat(schema.dimensions(), found.keySet()))),
        rows,
        columns);
  }
}
