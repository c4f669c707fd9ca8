package io.millrace.segment;

import com.google.common.collect.Maps;
import io.millrace.columns.Column;
import io.millrace.columns.Json;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredColumn;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Single pieces of what {@link SegmentZip} writes, for a reader that wants no whole file. */
public final class SegmentPieces {
  private SegmentPieces() {}

  /** A text column's dictionary must be sorted. */
  public static StoredColumn.Serialized column(Schema schema, int index, Column values) {
    ColumnFile file = ColumnFile.of(schema, index, values);
    return new StoredColumn.Serialized(
        file.descriptor(),
        bytes(file.data()),
        Map.copyOf(Maps.transformValues(file.extras(), SegmentPieces::bytes)),
        file.type());
  }

  /**
   * For each id of a string column, the bitmap of its rows, as a {@code GenericIndexed}.
   *
   * @param offsets those of {@link MultiValueStrings}, or null if each row has one id
   */
  public static byte[] bitmaps(int[] ids, int cardinality, int @Nullable [] offsets) {
    return bytes(ColumnFile.index(ids, cardinality, offsets));
  }

  /** The {@code metadata.drd} of rows that are sorted by time alone. */
  public static byte[] metadata(Schema schema) {
    return Json.write(SegmentMetadata.of(schema, List.of(Schema.TIME_NAME)));
  }

  private static byte[] bytes(SegmentPart part) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(Math.toIntExact(part.size()));
    try {
      part.writeTo(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
