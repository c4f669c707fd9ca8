package io.millrace.sink;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Records;
import io.millrace.columns.Json;
import io.millrace.format.hbase.TableRow;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Sink;
import io.millrace.source.RowLookup;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows of a scan that changed before the scan had written them. A stream of the table's
 * changes may have written the newer row first, so the scan must write it again.
 */
record Recheck(RowLookup table) {
  /** A cell, compared by its bytes. */
  private record Content(ByteBuffer family, ByteBuffer qualifier, ByteBuffer value) {}

  /** Null unless it is a scan, and a row that is written again replaces itself elsewhere. */
  static @Nullable Recheck of(Pipeline pipeline) {
    return pipeline.source() instanceof RowLookup scan
            && pipeline.destination() instanceof Sink sink
            && sink.overwrites(pipeline.source())
        ? new Recheck(scan)
        : null;
  }

  /** The chunk's rows that are different now, as they are now. */
  Chunk changedSince(Chunk written) throws IOException {
    List<TableRow> before = new ArrayList<>();
    if (written.place().content() == Chunk.Content.EVENTS) {
      Records.forEach(
          written.bytes(), (from, to) -> before.add(TableRow.read(written.bytes(), from, to)));
    }
    List<TableRow> now = table.read(before);
    Records changed = new Records();
    for (int i = 0; i < now.size(); i++) {
      TableRow row = now.get(i);
      List<TableRow.Change> changes =
          Sets.symmetricDifference(contents(before.get(i)), contents(row)).stream()
              .map(cell -> new TableRow.Change(cell.family.array(), cell.qualifier.array()))
              .toList();
      if (!changes.isEmpty()) {
        changed.add(Json.write(new TableRow(row.table(), row.key(), row.cells(), changes)));
      }
    }
    return new Chunk(written.place(), changed.take());
  }

  private static Set<Content> contents(TableRow row) {
    return requireNonNull(row.cells()).stream()
        .map(
            cell ->
                new Content(
                    ByteBuffer.wrap(cell.family()),
                    ByteBuffer.wrap(cell.qualifier()),
                    ByteBuffer.wrap(cell.value())))
        .collect(Collectors.toSet());
  }
}
