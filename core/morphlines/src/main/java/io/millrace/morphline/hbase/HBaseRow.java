package io.millrace.morphline.hbase;

import java.util.List;

/** The attachment that {@code extractHBaseCells} reads. Cells may be in any order. */
public record HBaseRow(byte[] key, List<Cell> cells) {
  /** Of several versions of a column, the one with the highest timestamp counts. */
  public record Cell(byte[] family, byte[] qualifier, long timestamp, byte[] value) {}
}
