package io.millrace.columns;

import org.jspecify.annotations.Nullable;

/**
 * Rows as a segment holds them: sorted by time and then by each dimension, rolled up if the schema
 * says so, with sorted dictionaries.
 *
 * <p>Only the row order stays in memory. Columns are read from the source when they are needed.
 */
public final class SortedRows implements Rows {
  private final Rows source;
  private final @Nullable Column[] cache;
  private final RowGroups groups;
  private long cacheRoom;

  /** Keeps up to {@code cacheBytes} of columns, so that they need not be read twice. */
  public SortedRows(Rows source, long cacheBytes) {
    this.source = source;
    Schema schema = source.schema();
    cache = new Column[schema.columnCount()];
    cacheRoom = cacheBytes;
    EqualKeyRanges ties = new EqualKeyRanges(source.count());
    for (int index = 0; index < schema.firstMetric() && ties.remain(); index++) {
      if (schema.isKey(index)) {
        breakTies(ties, load(index), schema.type(index));
      }
    }
    groups =
        schema.rollup()
            ? ties.groups().withoutOverflow(schema, this::load)
            : new RowGroups(ties.order(), ties.order());
  }

  @Override
  public Schema schema() {
    return source.schema();
  }

  @Override
  public int count() {
    return groups.firstRows().length;
  }

  @Override
  public Column column(int index) {
    // Whoever stores a state finishes it, so there is no use in compacting it first.
    return groups.reduce(schema(), index, load(index), false);
  }

  private Column load(int index) {
    Column column = cache[index];
    if (column == null) {
      column = source.column(index);
      if (column instanceof TextColumn text) {
        column =
            (schema().type(index) == ValueType.NESTED ? NestedValue.withOneNumberType(text) : text)
                .sorted();
      }
      if (column.footprint() <= cacheRoom) {
        cacheRoom -= column.footprint();
        cache[index] = column;
      }
    }
    return column;
  }

  private static void breakTies(EqualKeyRanges ties, Column column, ValueType type) {
    if (column instanceof TextColumn text) {
      int[] ids = text.ids();
      ties.breakBy(row -> ids[row]);
      return;
    }
    NumberColumn numbers = (NumberColumn) column;
    if (!numbers.nulls().isEmpty()) {
      ties.breakBy(row -> numbers.nulls().get(row) ? 0 : 1);
    }
    long[] values = numbers.values();
    // The bits of negative doubles fall as their values rise.
    long flipIfNegative = type.isFloating() ? Long.MAX_VALUE : 0;
    ties.breakBy(row -> values[row] ^ (values[row] >> 63 & flipIfNegative));
  }
}
