package io.millrace.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.format.BadInputException;
import io.millrace.format.Row;
import io.millrace.format.ValueText;
import io.millrace.pipeline.Sink;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints each row as a line, with no quoting. */
record StandardOutputRows(Sink.Printed spec) implements RowSink {
  private static final OutputStream OUT = new FileOutputStream(FileDescriptor.out);

  @Override
  public void check() {}

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    if (!spec.shown()) {
      return Map.of();
    }
    StringBuilder lines = new StringBuilder();
    for (Row row : rows) {
      @Nullable Object[] values = ((Row.Put) row).values();
      for (int i = 0; i < values.length; i++) {
        Object value = values[i];
        lines
            .append(i == 0 ? "" : spec.separator())
            .append(value == null ? spec.nullText() : ValueText.of(value));
      }
      lines.append('\n');
    }
    try {
      synchronized (OUT) {
        OUT.write(lines.toString().getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new BadInputException("cannot write to standard output: " + e.getMessage());
    }
    return Map.of();
  }
}
