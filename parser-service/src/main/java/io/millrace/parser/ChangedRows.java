package io.millrace.parser;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.columns.Json;
import io.millrace.event.BadEventException;
import io.millrace.event.Envelope;
import io.millrace.format.hbase.TableRow;
import io.millrace.ingest.PolledRecords;
import io.millrace.sink.RetryPolicy;
import io.millrace.source.RowLookup;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Swaps the notices of changed HBase rows for the rows as they are now, so that their order no
 * longer matters.
 */
record ChangedRows(PolledRecords notices, byte[] bytes, int[] starts) implements PolledRecords {
  static PolledRecords read(PolledRecords notices, RowLookup table, RetryPolicy retries) {
    List<TableRow> changed =
        IntStream.range(0, notices.count())
            .mapToObj(
                record ->
                    TableRow.read(
                        notices.bytes(), notices.start(record), notices.start(record + 1)))
            .toList();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int[] starts = new int[notices.count() + 1];
    try {
      List<TableRow> rows = retries.persist(() -> table.read(changed));
      for (int record = 0; record < rows.size(); record++) {
        bytes.writeBytes(Json.write(rows.get(record)));
        starts[record + 1] = bytes.size();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ChangedRows(notices, bytes.toByteArray(), starts);
  }

  @Override
  public int count() {
    return notices.count();
  }

  @Override
  public int start(int record) {
    return starts[record];
  }

  @Override
  public long offset(int record) {
    return notices.offset(record);
  }

  @Override
  public String origin(int record) {
    TableRow row = TableRow.read(bytes, starts[record], starts[record + 1]);
    return row.table() + "/" + BadEventException.excerpt(new String(row.key(), UTF_8));
  }

  @Override
  public @Nullable Envelope envelope(int record) {
    return null;
  }
}
