package io.millrace.ingest;

import io.millrace.columns.Block;
import io.millrace.columns.Column;
import io.millrace.columns.Concatenation;
import io.millrace.columns.Dimension;
import io.millrace.columns.Rollup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Joins the blocks of small inputs, since most of what a block costs later is not in its rows. */
public final class BlockJoiner implements Consumer<Block> {
  private static final long MAX_BYTES = 1 << 20;

  /** Blocks that have different dimensions grow when they are joined. */
  private static final long MAX_CELLS = 1 << 20;

  private final Consumer<Block> next;
  private final List<Block> held = new ArrayList<>();
  private final Set<Dimension> dimensions = new HashSet<>();
  private long rows;
  private long bytes;

  public BlockJoiner(Consumer<Block> next) {
    this.next = next;
  }

  @Override
  public void accept(Block block) {
    long size = block.columns().stream().mapToLong(Column::footprint).sum();
    dimensions.addAll(block.schema().dimensions());
    if (bytes + size > MAX_BYTES || (rows + block.count()) * dimensions.size() > MAX_CELLS) {
      flush();
      dimensions.addAll(block.schema().dimensions());
    }
    held.add(block);
    rows += block.count();
    bytes += size;
  }

  public void flush() {
    if (!held.isEmpty()) {
      next.accept(held.size() == 1 ? held.get(0) : Rollup.merge(new Concatenation(held)));
    }
    held.clear();
    dimensions.clear();
    rows = 0;
    bytes = 0;
  }
}
