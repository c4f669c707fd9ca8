package io.millrace.cli;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Aligned columns, a page at a time, so that memory does not grow with the rows. */
final class TableOutput implements RowOutput {
  private static final int PAGE_ROWS = 200;
  private static final int MAX_WIDTH = 40;

  private final PrintStream out;
  private final List<Map<String, Cell>> page = new ArrayList<>();

  private record Cell(String text, boolean number) {
    static final Cell EMPTY = new Cell("", false);

    static Cell of(@Nullable Object value) {
      String text = Ascii.truncate(Objects.toString(value, ""), MAX_WIDTH, "...");
      return new Cell(Messages.printable(text), value instanceof Number);
    }

    String padded(int width) {
      return number ? Strings.padStart(text, width, ' ') : Strings.padEnd(text, width, ' ');
    }
  }

  TableOutput(PrintStream out) {
    this.out = out;
  }

  @Override
  public void print(long time, List<String> names, @Nullable Object[] values) {
    Map<String, Cell> row = new LinkedHashMap<>();
    row.put(Schema.TIME_NAME, Cell.of(Interval.iso(time)));
    for (int i = 0; i < values.length; i++) {
      row.put(names.get(i), Cell.of(values[i]));
    }
    page.add(row);
    if (page.size() == PAGE_ROWS) {
      close();
    }
  }

  @Override
  public void close() {
    if (page.isEmpty()) {
      return;
    }
    Map<String, Cell> header = new LinkedHashMap<>();
    page.forEach(
        row ->
            row.forEach(
                (name, cell) ->
                    header.merge(
                        name,
                        new Cell(Cell.of(name).text, cell.number),
                        (first, next) -> first.number ? first : next)));
    page.add(0, header);
    Map<String, Integer> widths = new LinkedHashMap<>();
    page.forEach(
        row -> row.forEach((name, cell) -> widths.merge(name, cell.text.length(), Math::max)));
    Messages.endProgress();
    for (Map<String, Cell> row : page) {
      out.println(
          widths.entrySet().stream()
              .map(
                  column -> row.getOrDefault(column.getKey(), Cell.EMPTY).padded(column.getValue()))
              .collect(Collectors.joining("  "))
              .stripTrailing());
    }
    page.clear();
  }
}
