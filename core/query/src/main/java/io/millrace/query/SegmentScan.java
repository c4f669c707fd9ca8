package io.millrace.query;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.millrace.catalog.Served;
import io.millrace.columns.Interval;
import io.millrace.druid.reader.SegmentReader;
import io.millrace.druid.reader.StoredColumns;
import io.millrace.druid.reader.StoredColumns.Wanted;
import io.millrace.storage.DeepStorage;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.apache.commons.io.IOUtils;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkWriter;
import org.duckdb.DuckDBTableFunction;
import org.duckdb.DuckDBTableFunctionBindInfo;
import org.duckdb.DuckDBTableFunctionCallInfo;
import org.duckdb.DuckDBTableFunctionInitInfo;
import org.jspecify.annotations.Nullable;

/**
 * The table function behind every datasource. Each of DuckDB's threads reads one segment at a time.
 */
final class SegmentScan
    implements DuckDBTableFunction<SqlTable, SegmentScan.Work, SegmentScan.Lane>, Closeable {
  static final String NAME = "millrace_segments";

  private final DeepStorage storage;
  private final SqlTables tables;
  private final Set<String> scanned = ConcurrentHashMap.newKeySet();
  private final Queue<Lane> lanes = new ConcurrentLinkedQueue<>();
  private volatile TimeBounds bounds = TimeBounds.NONE;
  private volatile @Nullable Exception failure;

  /** What one mention of a table needs, and the rows that no thread has taken yet. */
  record Work(List<Wanted> columns, Queue<Served> files, @Nullable LiveBatches live) {}

  SegmentScan(DeepStorage storage, SqlTables tables) {
    this.storage = storage;
    this.tables = tables;
  }

  static String columnName(int index) {
    return "c" + index;
  }

  /** DuckDB tells a table function of no filters, so they are found in its plan beforehand. */
  void skipAllBut(TimeBounds wanted) {
    bounds = wanted;
  }

  /** The tables that the query has read from. */
  Set<String> scanned() {
    return scanned;
  }

  /** DuckDB would pass it on as the text of a stack trace. */
  void throwFailure() throws IOException {
    Exception cause = failure;
    if (cause != null) {
      Throwables.throwIfInstanceOf(cause, IOException.class);
      Throwables.throwIfUnchecked(cause);
    }
  }

  @Override
  public SqlTable bind(DuckDBTableFunctionBindInfo info) {
    SqlTable table = tables.get(info.getParameter(0).getString());
    if (table == null) {
      throw failed(new QueryException("name a datasource as a table"));
    }
    for (int i = 0; i < table.columns().size(); i++) {
      info.addResultColumn(
          columnName(i),
          switch (table.columns().get(i).type()) {
            case LONG -> i == 0 ? DuckDBColumnType.TIMESTAMP : DuckDBColumnType.BIGINT;
            case FLOAT -> DuckDBColumnType.FLOAT;
            case DOUBLE, SKETCH -> DuckDBColumnType.DOUBLE;
            default -> DuckDBColumnType.VARCHAR;
          });
    }
    info.setCardinality(table.estimatedRows(), false);
    return table;
  }

  @Override
  public Work init(DuckDBTableFunctionInitInfo info) {
    SqlTable table = info.getBindData();
    List<Served> files = bounds.cut(table);
    List<Wanted> columns =
        LongStream.range(0, info.getColumnCount())
            .mapToObj(i -> table.columns().get((int) info.getColumnIndex(i)))
            .toList();
    LiveSource.Snapshot rows = table.live();
    LiveBatches live =
        rows == null || rows.rows() == 0
            ? null
            : new LiveBatches(rows.read(Lists.transform(columns, Wanted::name), bounds.of(table)));
    scanned.add(table.name());
    info.setMaxThreads(Math.max(1, files.size() + (live == null ? 0 : LiveBatches.AT_ONCE)));
    return new Work(columns, new ConcurrentLinkedQueue<>(files), live);
  }

  @Override
  public Lane localInit(DuckDBTableFunctionInitInfo info) {
    Lane lane = new Lane();
    lanes.add(lane);
    return lane;
  }

  @Override
  public long apply(DuckDBTableFunctionCallInfo call, DuckDBDataChunkWriter chunk)
      throws IOException {
    Lane lane = call.getLocalInitData();
    VectorValues[] vectors = new VectorValues[(int) chunk.columnCount()];
    Arrays.setAll(vectors, i -> new VectorValues(chunk.vector(i)));
    try {
      int rows = lane.read(call.getInitData(), vectors, (int) chunk.capacity());
      for (VectorValues vector : vectors) {
        vector.finish(rows);
      }
      return rows;
    } catch (IOException e) {
      throw failed(new IOException("cannot read " + lane.path, e));
    } catch (RuntimeException e) {
      throw failed(new QueryException("cannot read " + lane.path + ": " + e.getMessage()));
    }
  }

  /** Only once DuckDB has stopped, since the segments are mapped. */
  @Override
  public void close() throws IOException {
    for (Lane lane : lanes) {
      lane.closeSegment();
    }
  }

  private <T extends Exception> T failed(T cause) {
    failure = cause;
    return cause;
  }

  /** One thread's place. */
  final class Lane {
    private String path = "";
    private @Nullable SegmentReader segment;
    private @Nullable StoredColumns rows;
    private Iterator<Interval> intervals = Collections.emptyIterator();

    private int read(Work work, VectorValues[] vectors, int most) throws IOException {
      while (true) {
        int count = rows == null ? 0 : rows.read(vectors);
        if (count > 0) {
          return count;
        }
        if (!intervals.hasNext() && !openNext(work)) {
          return 0;
        }
        closeRows();
        rows = new StoredColumns(requireNonNull(segment), intervals.next(), work.columns, most);
      }
    }

    private boolean openNext(Work work) throws IOException {
      closeSegment();
      Served next = work.files.poll();
      if (next != null) {
        path = next.path();
        segment = next.file().open(storage, Lists.transform(work.columns, Wanted::name));
        intervals = next.intervals().iterator();
      } else if (work.live != null) {
        path = "the live rows";
        segment = work.live.next();
        intervals = (segment == null ? List.<Interval>of() : List.of(Interval.ETERNITY)).iterator();
      }
      return segment != null;
    }

    private void closeRows() {
      if (rows != null) {
        rows.close();
        rows = null;
      }
    }

    private void closeSegment() throws IOException {
      closeRows();
      IOUtils.close(segment);
      segment = null;
    }
  }
}
