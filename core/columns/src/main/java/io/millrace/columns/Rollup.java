package io.millrace.columns;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.List;
import java.util.stream.IntStream;

/** Merges and shards the rows of a block by a hash of their time and dimensions. */
public final class Rollup {
  private Rollup() {}

  /**
   * The rows in memory. If their schema rolls up, there is one for each distinct key, in order of
   * first appearance; more where a sum would overflow.
   */
  public static Block merge(Rows rows) {
    Block block = Block.of(rows);
    if (!block.schema().rollup()) {
      return block;
    }
    RowGroups groups = group(block).withoutOverflow(block.schema(), block::column);
    if (groups.firstRows().length == block.count()) {
      return block;
    }
    Schema schema = block.schema();
    return new Block(
        schema,
        groups.firstRows().length,
        IntStream.range(0, schema.columnCount())
            .mapToObj(index -> groups.reduce(schema, index, block.column(index), true))
            .toList());
  }

  /** Splits rows so that, for a power of two of shards, a key always gets the same shard. */
  public static List<Rows> shard(Rows rows, int shards) {
    if (shards == 1) {
      return List.of(rows);
    }
    Block block = Block.of(rows);
    long[] hashes = keyHashes(block);
    return block.split(shards, row -> (int) (hashes[row] >>> Integer.SIZE) & (shards - 1));
  }

  private static RowGroups group(Block block) {
    long[] hashes = keyHashes(block);
    int[] groupOfRow = new int[hashes.length];
    IntArrayList firstRows = new IntArrayList();
    Long2IntOpenHashMap groupOfHash = new Long2IntOpenHashMap(hashes.length / 4);
    for (int row = 0; row < hashes.length; row++) {
      groupOfRow[row] = groupOfHash.computeIfAbsent(hashes[row], hash -> firstRows.size());
      if (groupOfRow[row] == firstRows.size()) {
        firstRows.add(row);
      }
    }
    // Equal hashes are checked a column at a time. A row that only collided gets its own group,
    // which the exact sort before writing may still merge.
    for (int index = 0;
        index < block.columns().size() && firstRows.size() < hashes.length;
        index++) {
      if (block.schema().isKey(index)) {
        separateCollisions(block.column(index), groupOfRow, firstRows);
      }
    }
    return new RowGroups(groupOfRow, firstRows.toIntArray());
  }

  private static void separateCollisions(Column column, int[] groupOfRow, IntArrayList firstRows) {
    int[] ids = column instanceof TextColumn text ? text.ids() : null;
    for (int row = 0; row < groupOfRow.length; row++) {
      int first = firstRows.getInt(groupOfRow[row]);
      if (ids != null ? ids[row] != ids[first] : !sameNumber((NumberColumn) column, row, first)) {
        groupOfRow[row] = firstRows.size();
        firstRows.add(row);
      }
    }
  }

  private static boolean sameNumber(NumberColumn numbers, int left, int right) {
    long value = numbers.values()[left];
    return value == numbers.values()[right]
        && (value != 0 || numbers.nulls().get(left) == numbers.nulls().get(right));
  }

  /** A sum over the columns that are not null, so it is the same whichever columns a block has. */
  public static long[] keyHashes(Block block) {
    long[] hashes = new long[block.count()];
    for (int index = 0; index < block.columns().size(); index++) {
      if (block.schema().isKey(index)) {
        long salt = Hashes.mix(index == Schema.TIME ? 1 : 2, block.schema().name(index).hashCode());
        if (block.column(index) instanceof TextColumn text) {
          addHashes(text, salt, hashes);
        } else {
          addHashes((NumberColumn) block.column(index), salt, hashes);
        }
      }
    }
    return hashes;
  }

  private static void addHashes(TextColumn column, long salt, long[] hashes) {
    Texts texts = column.texts();
    long[] byId = new long[texts.size()];
    for (int id = 1; id < byId.length; id++) {
      byId[id] =
          Hashes.mix(salt, Hashes.of(texts.bytes(), texts.starts()[id], texts.lengths()[id]));
    }
    int[] ids = column.ids();
    for (int row = 0; row < ids.length; row++) {
      hashes[row] += byId[ids[row]];
    }
  }

  private static void addHashes(NumberColumn column, long salt, long[] hashes) {
    long[] values = column.values();
    for (int row = 0; row < values.length; row++) {
      hashes[row] += Hashes.mix(salt, Hashes.mix(salt, values[row]));
    }
    long hashOfZero = Hashes.mix(salt, Hashes.mix(salt, 0));
    column.nulls().stream().forEach(row -> hashes[row] -= hashOfZero);
  }
}
