package io.millrace.reindex;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.millrace.catalog.SegmentFile;
import io.millrace.catalog.Served;
import io.millrace.chunk.Chunk;
import io.millrace.chunk.Framing;
import io.millrace.chunk.RowWriter;
import io.millrace.columns.Interval;
import io.millrace.columns.Schema;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.druid.reader.StoredRows;
import io.millrace.event.Event;
import io.millrace.event.TemporalValue;
import io.millrace.format.RecordChunks;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.TimeField;
import io.millrace.source.SplitReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns of a segment that a spec uses, as typed rows. The time is {@code __time}, and
 * also has the name that the spec expects if no column does.
 */
final class SegmentChunks extends RecordChunks implements SplitReader {
  private final SegmentSource source;
  private final SegmentReader segment;
  private final SegmentFile file;
  private final Iterator<Interval> intervals;
  private final List<String> stored = new ArrayList<>();
  private final Framing framing;
  private final int timeColumns;
  private @Nullable StoredRows rows;

  SegmentChunks(
      Pipeline pipeline,
      SegmentSource source,
      Served served,
      SegmentReader segment,
      Chunk.Place start) {
    super(start);
    this.source = source;
    this.segment = segment;
    file = served.file();
    intervals = served.intervals().iterator();
    Event event = pipeline.newInputEvent();
    List<String> used = segment.columns().stream().filter(event::reads).toList();
    Set<String> names = Sets.newLinkedHashSet(List.of(Schema.TIME_NAME));
    pipeline.time().map(TimeField::name).filter(time -> !used.contains(time)).ifPresent(names::add);
    timeColumns = names.size();
    stored.addAll(Collections.nCopies(timeColumns, Schema.TIME_NAME));
    stored.addAll(used);
    names.addAll(used);
    framing =
        new Framing.TypedRows(
            List.copyOf(names),
            segment.columns().stream().filter(name -> !names.contains(name)).toList());
    for (long skipped = 0; skipped < start.offset() && hasRow(); skipped++) {
      requireNonNull(rows).advance();
    }
  }

  @Override
  protected boolean readNext() {
    if (!hasRow()) {
      return false;
    }
    StoredRows row = requireNonNull(rows);
    RowWriter out = new RowWriter(records);
    out.beginRow();
    for (int column = 0; column < stored.size(); column++) {
      Object value = row.value(column);
      out.add(column < timeColumns ? new TemporalValue((Long) requireNonNull(value), 0) : value);
    }
    out.endRow();
    row.advance();
    return true;
  }

  @Override
  protected Framing framing() {
    return framing;
  }

  @Override
  public long storedBytesRead() {
    return file.rows() == 0 ? 0 : file.bytes() * place().offset() / file.rows();
  }

  @Override
  public void close() throws IOException {
    if (rows != null) {
      rows.close();
    }
    segment.close();
  }

  private boolean hasRow() {
    while ((rows == null || !rows.hasRow()) && intervals.hasNext()) {
      if (rows != null) {
        rows.close();
      }
      rows = new StoredRows(segment, intervals.next(), source.filter(), stored);
    }
    return rows != null && rows.hasRow();
  }
}
