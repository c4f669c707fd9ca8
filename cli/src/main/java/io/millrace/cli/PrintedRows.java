package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.event.Row;
import io.millrace.files.FileRows;
import io.millrace.morphline.solr.SolrUpdate;
import io.millrace.pipeline.RowSink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Shows the rows that a sink would be given, as its own text or as JSON lines, up to a limit. */
final class PrintedRows implements RowSink {
  private final OutputStream out = new StandardOutput();
  private final long limit;
  private long count;

  PrintedRows(long limit) {
    this.limit = limit;
  }

  boolean hasPrintedEnough() {
    return count >= limit;
  }

  @Override
  public void check() {}

  @Override
  public Map<Integer, String> write(List<Row> rows) throws IOException {
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    rows.stream()
        .limit(Math.max(0, limit - count))
        .map(
            row ->
                row instanceof Row.Line line
                    ? line.text().getBytes(UTF_8)
                    : FileRows.line(shown(row)))
        .forEach(lines::writeBytes);
    count += rows.size();
    lines.writeTo(out);
    return Map.of();
  }

  private static Row.Put shown(Row row) {
    if (row instanceof Row.ForSolr loaded && loaded.update() instanceof SolrUpdate.Add document) {
      return new Row.Put(
          List.copyOf(document.fields().keySet()),
          document.fields().values().stream()
              .map(values -> values.stream().map(String::valueOf).toList())
              .toArray());
    }
    if (row instanceof Row.Put put && put.names().isEmpty()) {
      return new Row.Put(
          IntStream.range(0, put.values().length).mapToObj(String::valueOf).toList(), put.values());
    }
    return row instanceof Row.Put put
        ? put
        : new Row.Put(
            List.of("delete"),
            new Object[] {row instanceof Row.ForSolr loaded ? loaded.update() : row});
  }
}
