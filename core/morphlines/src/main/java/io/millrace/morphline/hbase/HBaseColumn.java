package io.millrace.morphline.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** One column, or all columns of a family whose qualifiers start with a prefix. */
public record HBaseColumn(String family, String qualifier, boolean isPrefix) {
  /** Reads {@code family:qualifier} or {@code family:prefix*}. */
  public static HBaseColumn parse(String text) {
    int colon = text.indexOf(':');
    if (colon < 0) {
      throw new IllegalArgumentException("column `" + text + "` is not family:qualifier");
    }
    boolean isPrefix = text.endsWith("*");
    return new HBaseColumn(
        text.substring(0, colon),
        text.substring(colon + 1, text.length() - (isPrefix ? 1 : 0)),
        isPrefix);
  }

  /** The newest version of each matching cell, in HBase's order of qualifiers. */
  public Collection<HBaseRow.Cell> select(HBaseRow row) {
    byte[] familyBytes = family.getBytes(UTF_8);
    byte[] wanted = qualifier.getBytes(UTF_8);
    Map<byte[], HBaseRow.Cell> newest = new TreeMap<>(Arrays::compareUnsigned);
    for (HBaseRow.Cell cell : row.cells()) {
      byte[] actual = cell.qualifier();
      int compared = isPrefix ? Math.min(wanted.length, actual.length) : actual.length;
      if (Arrays.equals(cell.family(), familyBytes)
          && Arrays.equals(actual, 0, compared, wanted, 0, wanted.length)) {
        newest.merge(
            actual, cell, (one, other) -> other.timestamp() > one.timestamp() ? other : one);
      }
    }
    return newest.values();
  }
}
