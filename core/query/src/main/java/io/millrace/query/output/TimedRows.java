package io.millrace.query.output;

import com.google.common.collect.Lists;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import io.millrace.druid.reader.RowPrinter;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints stored rows, with their time as the first column. */
public final class TimedRows implements RowPrinter, Closeable {
  private final Printer printer;
  private List<String> lastNames = List.of();
  private List<String> allNames = List.of(Schema.TIME_NAME);
  private long lastTime;
  private String lastTimeText = Interval.iso(0);

  public TimedRows(Printer printer) {
    this.printer = printer;
  }

  @Override
  public void print(long time, List<String> names, @Nullable Object[] values) {
    if (time != lastTime) {
      lastTime = time;
      lastTimeText = Interval.iso(time);
    }
    if (!names.equals(lastNames)) {
      lastNames = names;
      allNames = Lists.asList(Schema.TIME_NAME, names.toArray(String[]::new));
    }
    @Nullable Object[] row = new Object[1 + values.length];
    row[0] = lastTimeText;
    System.arraycopy(values, 0, row, 1, values.length);
    try {
      printer.print(allNames, row);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    printer.close();
  }
}
