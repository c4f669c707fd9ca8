package io.millrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to a sink. */
public sealed interface Row {
  /**
   * Adds a row, or replaces the one that has its key. A value is as a {@code RowWriter} takes it.
   * With no names, the values are in the order of the sink's columns.
   */
  record Put(List<String> names, @Nullable Object[] values) implements Row {
    public @Nullable Object value(String name) {
      int index = names.indexOf(name);
      return index < 0 ? null : values[index];
    }
  }

  /** A row for a sink of text, in UTF-8 and with its line break. */
  record Line(byte[] bytes, int from, int to) implements Row {
    /** Writes rows that are all lines. Those that lie end to end go in one call. */
    public static void write(List<Row> rows, OutputStream out) throws IOException {
      for (int i = 0; i < rows.size(); ) {
        Line first = (Line) rows.get(i);
        int end = first.from;
        for (;
            i < rows.size()
                && rows.get(i) instanceof Line next
                && next.bytes == first.bytes
                && next.from == end;
            i++) {
          end = next.to;
        }
        out.write(first.bytes, first.from, end - first.from);
      }
    }

    public String text() {
      return new String(bytes, from, to - from, UTF_8);
    }
  }

  /** Deletes the row whose key is this field. */
  record Delete(String keyField, String key) implements Row {}

  /** Deletes every row that has all of these values. */
  record DeleteAll(Map<String, String> where) implements Row {}

  /** What a morphline's {@code loadSolr} gave. */
  record ForSolr(SolrLocator collection, SolrUpdate update) implements Row {}
}
