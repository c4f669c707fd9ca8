package io.millrace.query;

import io.millrace.columns.Concatenation;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.SortedRows;
import io.millrace.columns.TooLargeException;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.segment.SegmentZip;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.zip.Deflater;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a small segment of each batch of live rows. They are then read by the very code that reads
 * files, so that no value can come out otherwise.
 */
final class LiveBatches {
  /** Bounds the heap, however many threads DuckDB has. */
  static final int AT_ONCE = 3;

  private static final long CACHE_BYTES = 8 << 20;

  private final Semaphore turns = new Semaphore(AT_ONCE);

  private final LiveSource.Cursor batches;
  private final Queue<Rows> halves = new ConcurrentLinkedQueue<>();

  LiveBatches(LiveSource.Cursor batches) {
    this.batches = batches;
  }

  /** Null at the end. The caller closes it. */
  @Nullable SegmentReader next() throws IOException {
    turns.acquireUninterruptibly();
    try {
      for (Rows rows = fetch(); rows != null; rows = fetch()) {
        try {
          return segmentOf(rows);
        } catch (TooLargeException e) {
          if (rows.count() == 1) {
            throw e;
          }
          halves.add(rows.slice(0, rows.count() / 2));
          halves.add(rows.slice(rows.count() / 2, rows.count()));
        }
      }
      return null;
    } finally {
      turns.release();
    }
  }

  private synchronized @Nullable Rows fetch() throws IOException {
    if (!halves.isEmpty()) {
      return halves.remove();
    }
    List<Rows> blocks = batches.next();
    return blocks.isEmpty() ? null : new Concatenation(blocks);
  }

  private static SegmentReader segmentOf(Rows rows) throws IOException {
    UnsynchronizedByteArrayOutputStream zip = UnsynchronizedByteArrayOutputStream.builder().get();
    SegmentZip.write(
        new SortedRows(rows, CACHE_BYTES), Interval.ETERNITY, zip, Deflater.NO_COMPRESSION);
    return new SegmentReader(zip.toInputStream());
  }
}
