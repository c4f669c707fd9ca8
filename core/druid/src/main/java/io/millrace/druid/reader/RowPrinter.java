package io.millrace.druid.reader;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows to show. A value is null, a number, a boolean, a string, or a list or map of those.
 */
public interface RowPrinter {
  /** The names and values leave out the time. The values are only valid during the call. */
  void print(long time, List<String> names, @Nullable Object[] values);
}
