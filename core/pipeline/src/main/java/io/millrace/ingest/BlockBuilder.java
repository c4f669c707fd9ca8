package io.millrace.ingest;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Dimension;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Rollup;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.TextColumn;
import io.millrace.columns.Texts;
import io.millrace.columns.ValueType;
import io.millrace.format.BadEventException;
import io.millrace.format.Field;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Columns.DimensionRule;
import io.millrace.pipeline.Columns.ListHandling;
import io.millrace.pipeline.Columns.MetricRule;
import io.millrace.pipeline.Limits;
import io.millrace.pipeline.Pipeline;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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
  private final TransformedEvent event;
  private final SegmentFinder segments;
  private final NumberColumn.Builder times = new NumberColumn.Builder(INITIAL_ROWS);
  private final IntArrayList segmentOfRow = new IntArrayList();
  private final TextAppender[] texts;

  /** The numeric dimensions, and then the metrics. */
  private final NumberAppender[] numbers;

  private final List<Field> discoverable;
  private final List<TextAppender> discovered = new ArrayList<>();
  private int rows;
  private long uncheckedBytes;

  BlockBuilder(
      Pipeline pipeline, TransformedEvent event, List<Field> discoverable, NulledValues nulled) {
    this.event = event;
    this.discoverable = discoverable;
    schema = pipeline.schema();
    segments = new SegmentFinder(pipeline.buckets());
    List<TextAppender> textColumns = new ArrayList<>();
    List<NumberAppender> numberColumns = new ArrayList<>();
    for (DimensionRule rule : pipeline.columns().dimensions()) {
      Input input = event.input(rule.dimension().name());
      if (rule.dimension().type() == ValueType.STRING) {
        textColumns.add(new TextAppender(input, rule.lists()));
      } else {
        numberColumns.add(NumberAppender.of(rule.dimension(), input, nulled));
      }
    }
    Field one = new Field("");
    one.setLong(1);
    for (MetricRule rule : pipeline.columns().metrics()) {
      Input input = rule.field() == null ? new Input(one) : event.input(rule.field());
      numberColumns.add(NumberAppender.of(rule.metric(), input, nulled));
    }
    texts = textColumns.toArray(TextAppender[]::new);
    numbers = numberColumns.toArray(NumberAppender[]::new);
  }

  /** Adds the current event, unless its time is outside the spec's intervals. */
  boolean add(long time) {
    int segment = segments.find(time);
    if (segment == SegmentFinder.OUTSIDE) {
      return false;
    }
    times.set(rows, segments.truncate(time));
    for (NumberAppender column : numbers) {
      column.append(rows);
    }
    long textBytes = discoverable.isEmpty() ? 0 : appendDiscovered();
    for (TextAppender column : texts) {
      textBytes += column.append(rows);
    }
    if (textBytes > Limits.EVENT_BYTES) {
      throw new BadEventException(
          BadEventException.Kind.LIMIT,
          "the row's text is over the limit of " + (Limits.EVENT_BYTES >> 20) + " MiB");
    }
    segmentOfRow.add(segment);
    rows++;
    uncheckedBytes += textBytes + fixedBytesPerRow();
    return true;
  }

  boolean isFull() {
    if (uncheckedBytes < SIZE_CHECK_BYTES) {
      return false;
    }
    uncheckedBytes = 0;
    long bytes = rows * fixedBytesPerRow();
    for (TextAppender column : Iterables.concat(Arrays.asList(texts), discovered)) {
      bytes += column.dictionaryBytes();
    }
    return bytes >= (schema.rollup() ? MAX_BYTES_BEFORE_ROLLUP : MAX_BYTES);
  }

  /** Hands over the rows of each segment interval, rolled up if the schema says so. */
  void emit(Ingester.Sink sink) {
    if (rows == 0) {
      return;
    }
    List<Interval> intervals = segments.intervals();
    List<Rows> parts = build().split(intervals.size(), segmentOfRow::getInt);
    for (int i = 0; i < parts.size(); i++) {
      Rows part = parts.get(i);
      if (part.count() > 0) {
        sink.accept(intervals.get(i), schema.rollup() ? Rollup.merge(Block.of(part)) : part);
      }
    }
  }

  private long fixedBytesPerRow() {
    return (long) Long.BYTES * (1 + numbers.length) + 2L * (texts.length + discovered.size());
  }

  private long appendDiscovered() {
    long textBytes = 0;
    for (int i = 0; i < discoverable.size(); i++) {
      Field field = discoverable.get(i);
      if (i == discovered.size()) {
        discovered.add(new TextAppender(event.input(field), ListHandling.SORTED_ARRAY));
      }
      TextAppender column = discovered.get(i);
      if (!isPlain(field)) {
        column.appendNull(rows);
        continue;
      }
      if (column.dictionaryBytes() == 0) {
        requireStorableName(field.name());
      }
      textBytes += column.append(rows);
    }
    return textBytes;
  }

  /** Like Druid, discovery leaves out objects and lists that hold objects or lists. */
  private static boolean isPlain(Field field) {
    if (field.kind() != Field.Kind.OTHER) {
      return field.kind() != Field.Kind.NULL;
    }
    return field.value() instanceof List<?> list
        ? list.stream().noneMatch(element -> element instanceof Map || element instanceof List)
        : !(field.value() instanceof Map);
  }

  private static void requireStorableName(String name) {
    Optional<String> objection = Columns.objectionToName(name);
    if (objection.isPresent()) {
      throw new BadEventException(
          BadEventException.Kind.VALUE, objection.get() + "; add it to dimensionExclusions");
    }
  }

  private Block build() {
    long[] ones = new long[rows];
    Arrays.fill(ones, 1);
    List<Column> columns =
        Lists.newArrayList(times.build(rows), new NumberColumn(ones, new BitSet()));
    int text = 0;
    int number = 0;
    for (Dimension dimension : schema.dimensions()) {
      columns.add(
          dimension.type() == ValueType.STRING
              ? texts[text++].build(rows)
              : numbers[number++].build(rows));
    }
    List<Dimension> dimensions = new ArrayList<>(schema.dimensions());
    for (int i = 0; i < discovered.size(); i++) {
      TextColumn column = discovered.get(i).build(rows);
      if (Arrays.stream(column.ids()).anyMatch(id -> id != Texts.NULL)) {
        dimensions.add(new Dimension(discoverable.get(i).name(), ValueType.STRING, true));
        columns.add(column);
      }
    }
    while (number < numbers.length) {
      columns.add(numbers[number++].build(rows));
    }
    return new Block(schema.withDimensions(dimensions), rows, columns);
  }
}
