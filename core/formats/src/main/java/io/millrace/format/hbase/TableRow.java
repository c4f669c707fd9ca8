package io.millrace.format.hbase;

import io.millrace.columns.Json;
import io.millrace.event.BadEventException;
import io.millrace.morphline.hbase.HBaseRow;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of an HBase table, as JSON on its way through the fleet. The replication endpoint writes
 * this too.
 *
 * @param cells as the table has them now; none if the row is gone, and null until it has been read
 * @param changed null if it was met in a scan
 */
public record TableRow(
    String table, byte[] key, @Nullable List<HBaseRow.Cell> cells, @Nullable List<Change> changed) {
  /** A cell that was put or deleted or, with no qualifier, a family that was deleted. */
  public record Change(byte[] family, byte @Nullable [] qualifier) {}

  /** Throws {@link BadEventException} if the bytes are none. */
  public static TableRow read(byte[] bytes, int from, int to) {
    try {
      TableRow row = Json.read(Arrays.copyOfRange(bytes, from, to), TableRow.class);
      if (row != null && row.table != null && row.key != null && row.key.length > 0) {
        return row;
      }
    } catch (IllegalArgumentException e) {
      throw BadEventException.malformed("not the JSON of an HBase row");
    }
    throw BadEventException.malformed("an HBase row needs a table and a key");
  }
}
