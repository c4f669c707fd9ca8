package io.millrace.realtime.sql;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.millrace.columns.EncodedBlock;
import io.millrace.columns.Interval;
import io.millrace.columns.NumberColumn;
import io.millrace.columns.Projection;
import io.millrace.columns.Rows;
import io.millrace.columns.Schema;
import io.millrace.columns.StoredType;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.fleet.protocol.LiveScan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** The live rows of one table of one query. */
final class ScannedRows implements AutoCloseable {
  /** A batch ends with the block that passes either limit. */
  private static final int BATCH_ROWS = 100_000;

  private static final int BATCH_BYTES = 4 << 20;

  private final List<RowsSnapshot> segments;
  private final List<Placed> blocks;
  private boolean closed;

  private record Placed(int segment, Rows rows) {}

  /** It takes over the snapshots. */
  ScannedRows(List<RowsSnapshot> segments) {
    this.segments = segments;
    try {
      blocks =
          IntStream.range(0, segments.size())
              .boxed()
              .flatMap(at -> segments.get(at).rows().stream().map(rows -> new Placed(at, rows)))
              .toList();
    } catch (RuntimeException e) {
      segments.forEach(RowsSnapshot::close);
      throw e;
    }
  }

  long count() {
    return blocks.stream().mapToLong(block -> block.rows.count()).sum();
  }

  /** As a table of files has them, the newest segment's columns come first. */
  Map<String, StoredType> types() {
    Map<String, StoredType> types = new LinkedHashMap<>();
    for (RowsSnapshot segment : Lists.reverse(segments)) {
      if (segment.events() > 0) {
        segment.storedTypes().forEach((name, type) -> types.merge(name, type, StoredType::or));
      }
    }
    return types;
  }

  /** Nothing once this is closed. */
  synchronized Optional<LiveScan.Batch> read(LiveScan.Read request) {
    if (closed) {
      return Optional.empty();
    }
    Set<String> columns = Set.copyOf(request.columns());
    RangeSet<Long> times = Interval.union(request.intervals());
    List<ByteBuffer> batch = new ArrayList<>();
    Placed first = null;
    boolean alike = true;
    int at = request.from();
    for (int rows = 0, bytes = 0;
        at < blocks.size() && rows < BATCH_ROWS && bytes < BATCH_BYTES;
        at++) {
      Placed block = blocks.get(at);
      if (!reaches(block, times)) {
        continue;
      }
      Rows wanted = new Projection(block.rows, columns);
      first = requireNonNullElse(first, new Placed(block.segment, wanted));
      alike &= wanted.schema().equals(first.rows.schema());
      if (!alike && block.segment != first.segment) {
        // Only within a segment is a name sure to mean one type.
        break;
      }
      byte[] encoded = EncodedBlock.encode(wanted);
      batch.add(ByteBuffer.wrap(encoded));
      rows += wanted.count();
      bytes += encoded.length;
    }
    return Optional.of(new LiveScan.Batch(at, batch));
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      segments.forEach(RowsSnapshot::close);
    }
  }

  private boolean reaches(Placed block, RangeSet<Long> times) {
    Range<Long> segment = segments.get(block.segment).interval().range();
    if (!times.intersects(segment) || times.encloses(segment)) {
      return times.encloses(segment);
    }
    LongSummaryStatistics own =
        Arrays.stream(((NumberColumn) block.rows.column(Schema.TIME)).values()).summaryStatistics();
    return times.intersects(Range.closed(own.getMin(), own.getMax()));
  }
}
