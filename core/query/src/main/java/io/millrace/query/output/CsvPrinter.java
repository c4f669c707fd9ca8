package io.millrace.query.output;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CSV with a header. Null is empty, and empty text is quoted. */
final class CsvPrinter implements Printer {
  /** What a spreadsheet would run, unless it is just a number. */
  private static final Pattern FORMULA = Pattern.compile("(?![-+]?\\d+(\\.\\d+)?\\z)\\s*+[-=+@]");

  private final CsvWriter out;

  CsvPrinter(OutputStream out) {
    this.out =
        CsvWriter.builder()
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(QuoteStrategies.EMPTY)
            .build(out);
  }

  @Override
  public void begin(List<String> names, List<String> types) {
    print(names, names.toArray());
  }

  @Override
  public void print(List<String> names, @Nullable Object[] values) {
    out.writeRecord(Arrays.stream(values).map(CsvPrinter::text).toArray(String[]::new));
  }

  @Override
  public void close() throws IOException {
    out.flush();
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value instanceof String text) {
      return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }
    return value == null ? null : TablePrinter.text(value);
  }
}
