package io.millrace.query.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.millrace.columns.Json;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Aligned columns, a page at a time, so that memory does not grow with the rows. */
public final class TablePrinter implements Printer {
  private static final int PAGE_ROWS = 200;
  private static final int MAX_WIDTH = 40;

  private final BufferedWriter out;
  private final List<Map<String, Shown>> page = new ArrayList<>();
  private final Map<String, Shown> header = new LinkedHashMap<>();

  private record Shown(String text, boolean number) {
    static final Shown EMPTY = new Shown("", false);

    static Shown of(@Nullable Object value) {
      return value == null
          ? EMPTY
          : new Shown(
              printable(Ascii.truncate(TablePrinter.text(value), MAX_WIDTH, "...")),
              value instanceof Number);
    }

    String padded(int width) {
      return number ? Strings.padStart(text, width, ' ') : Strings.padEnd(text, width, ' ');
    }
  }

  TablePrinter(OutputStream out) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
  }

  /** Keeps data from steering the terminal. */
  public static String printable(String text) {
    return CharMatcher.javaIsoControl().replaceFrom(text, '\uFFFD');
  }

  static String text(Object value) {
    if (value instanceof List<?> || value instanceof Map<?, ?>) {
      return new String(Json.write(value), UTF_8);
    }
    return value instanceof BigDecimal exact ? exact.toPlainString() : value.toString();
  }

  @Override
  public void begin(List<String> names, List<String> types) {
    names.forEach(name -> header.put(name, Shown.of(name)));
  }

  @Override
  public void print(List<String> names, @Nullable Object[] values) throws IOException {
    Map<String, Shown> row = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      Shown value = Shown.of(values[i]);
      row.put(names.get(i), value);
      header.merge(
          names.get(i),
          new Shown(Shown.of(names.get(i)).text, value.number),
          (first, next) -> first.number ? first : next);
    }
    page.add(row);
    if (page.size() == PAGE_ROWS) {
      close();
    }
  }

  @Override
  public void close() throws IOException {
    if (header.isEmpty()) {
      return;
    }
    page.add(0, header);
    Map<String, Integer> widths = new LinkedHashMap<>();
    page.forEach(
        row -> row.forEach((name, cell) -> widths.merge(name, cell.text.length(), Math::max)));
    for (Map<String, Shown> row : page) {
      out.write(
          widths.entrySet().stream()
              .map(
                  column ->
                      row.getOrDefault(column.getKey(), Shown.EMPTY).padded(column.getValue()))
              .collect(Collectors.joining("  "))
              .stripTrailing());
      out.newLine();
    }
    out.flush();
    page.clear();
    header.clear();
  }
}
