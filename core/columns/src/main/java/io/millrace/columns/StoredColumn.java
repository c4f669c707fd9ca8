package io.millrace.columns;

import java.util.Map;
import java.util.function.IntFunction;

/** A column that is ready to be written to a segment. */
public sealed interface StoredColumn {
  record Numbers(NumberColumn values, ValueType type) implements StoredColumn {}

  /** A complex column that has plain bytes in each row. They are made as they are asked for. */
  record Sketches(String columnType, IntFunction<byte[]> rows) implements StoredColumn {}

  /**
   * What Druid's own serializers wrote.
   *
   * @param descriptor the JSON that tells a reader what the data is
   * @param extras further parts of the segment, by name
   */
  record Serialized(byte[] descriptor, byte[] data, Map<String, byte[]> extras, StoredType type)
      implements StoredColumn {}
}
