package io.millrace.druid.view;

import java.util.List;

/** Decides how the parts of one segment are merged, and does it. */
final class Merges {
  /** Below this, reading a block costs more than its rows do. */
  private static final int ROWS_OF_TINY_BLOCK = 200;

  private static final int MANY_BLOCKS = 32;

  /** Fewer rows say too little about the segment. */
  private static final int ROWS_TO_JUDGE_BY = 50_000;

  private final Resources resources;

  /** Rolling up reads every column, so it stops once it has left most rows as they were. */
  private volatile boolean rollUpPays = true;

  Merges(Resources resources) {
    this.resources = resources;
  }

  /** Whether a part had better be rewritten even without others. */
  boolean isScattered(Part part, SegmentColumns columns, boolean lasting) {
    return part.sources.size() >= MANY_BLOCKS && rewrites(List.of(part), columns, lasting);
  }

  /** One part in place of some, with the columns ready that queries have read from them. */
  Part merge(List<Part> inputs, SegmentColumns columns, boolean lasting) {
    boolean rewrites = rewrites(inputs, columns, lasting);
    Part merged = rewrites ? Part.rewriting(inputs) : Part.joining(inputs);
    if (rewrites && merged.rows >= Math.max(ROWS_TO_JUDGE_BY, rows(inputs) * 3 / 4)) {
      rollUpPays = false;
    }
    inputs.forEach(merged::prepareLike);
    return merged;
  }

  private boolean rewrites(List<Part> inputs, SegmentColumns columns, boolean lasting) {
    long blocks = inputs.stream().mapToLong(part -> part.sources.size()).sum();
    return (rows(inputs) < blocks * ROWS_OF_TINY_BLOCK
            || (columns.rollUp() && lasting && rollUpPays))
        && resources.fitWhole(inputs, columns);
  }

  private static long rows(List<Part> parts) {
    return parts.stream().mapToLong(part -> part.rows).sum();
  }
}
