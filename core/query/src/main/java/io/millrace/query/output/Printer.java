package io.millrace.query.output;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows whose values are those of JSON. Closing it leaves its stream open. */
public interface Printer extends Closeable {
  /** The columns and their SQL types, if they are known ahead of the rows. */
  default void begin(List<String> names, List<String> types) throws IOException {}

  /** The array may be used again for the next row. */
  void print(List<String> names, @Nullable Object[] values) throws IOException;
}
