package io.millrace.druid.view;

import com.google.common.base.Preconditions;
import io.millrace.columns.Interval;
import io.millrace.columns.Rows;
import io.millrace.columns.StoredType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.druid.segment.QueryableIndex;

/** The rows that a segment had at one moment. They stay as they are until this is closed. */
public final class RowsSnapshot implements AutoCloseable {
  private final Interval interval;
  private final Contents contents;
  private final Runnable afterwards;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** It takes over one use of the contents. */
  RowsSnapshot(Interval interval, Contents contents, Runnable afterwards) {
    this.interval = interval;
    this.contents = contents;
    this.afterwards = afterwards;
  }

  public Interval interval() {
    return interval;
  }

  public long events() {
    return contents.events;
  }

  /** The rows as blocks, which are in no order and may be rolled up further. */
  public List<Rows> rows() {
    return parts().flatMap(part -> part.sources.stream()).map(StoredBlock::open).toList();
  }

  /** The same rows for Druid's engines. There are none if there are no rows. */
  public List<QueryableIndex> indexes() {
    return indexes(Interval.ETERNITY);
  }

  /** Leaves out the indexes whose rows are all before or after an interval. */
  public List<QueryableIndex> indexes(Interval wanted) {
    return parts()
        .filter(part -> part.times.overlaps(wanted))
        .<QueryableIndex>map(part -> new PartIndex(interval, contents.columns, part))
        .toList();
  }

  /** As {@link LiveRows#types}. */
  public Map<String, String> types() {
    return contents.columns.types();
  }

  /** What the segment's manifest entry would say of each dimension and metric. */
  public Map<String, StoredType> storedTypes() {
    return contents.columns.storedTypes();
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      contents.release();
      afterwards.run();
    }
  }

  private Stream<Part> parts() {
    Preconditions.checkState(!closed.get(), Shared.CLOSED);
    return contents.parts().stream();
  }
}
