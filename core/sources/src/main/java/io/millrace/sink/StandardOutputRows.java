package io.millrace.sink;

import io.millrace.chunk.BadInputException;
import io.millrace.event.Row;
import io.millrace.pipeline.Sink;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;

/** Prints each row's line. */
record StandardOutputRows(Sink.Printed spec) implements RowSink {
  private static final OutputStream OUT =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 64 << 10);

  @Override
  public void check() {}

  @Override
  public Map<Integer, String> write(List<Row> rows) {
    try {
      synchronized (OUT) {
        Row.Line.write(spec.shown() ? rows : List.of(), OUT);
        OUT.flush();
      }
    } catch (IOException e) {
      throw new BadInputException("cannot write to standard output: " + e.getMessage());
    }
    return Map.of();
  }
}
