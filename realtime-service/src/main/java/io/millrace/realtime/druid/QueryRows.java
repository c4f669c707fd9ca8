package io.millrace.realtime.druid;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Table;
import io.millrace.catalog.OpenSegment;
import io.millrace.columns.Interval;
import io.millrace.druid.query.SegmentFinder;
import io.millrace.druid.view.RowsSnapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the segments of one query, with one reading of the topics for all of them. */
final class QueryRows implements SegmentFinder, AutoCloseable {
  private final LiveSegments live;
  private final Map<String, Set<OpenSegment.Id>> ids = new HashMap<>();
  private final Table<String, OpenSegment.Id, RowsSnapshot> unclaimed = HashBasedTable.create();

  QueryRows(LiveSegments live) {
    this.live = live;
  }

  @Override
  public Optional<Found> find(String datasource, Interval part, String version, int partition) {
    return ids.computeIfAbsent(datasource, this::read).stream()
        .filter(
            id ->
                id.partition() == partition
                    && id.version().equals(version)
                    && id.interval().encloses(part))
        .findAny()
        .flatMap(id -> claim(datasource, id).map(rows -> new Found(id.interval(), rows)));
  }

  /** Closes the snapshots that the engine did not take. */
  @Override
  public void close() {
    unclaimed.values().forEach(RowsSnapshot::close);
    unclaimed.clear();
  }

  private Set<OpenSegment.Id> read(String datasource) {
    Map<OpenSegment.Id, RowsSnapshot> all = live.snapshots(datasource, id -> true);
    unclaimed.row(datasource).putAll(all);
    return all.keySet();
  }

  /** A query for two parts of a segment asks twice, and closes twice. */
  private Optional<RowsSnapshot> claim(String datasource, OpenSegment.Id id) {
    return Optional.ofNullable(unclaimed.remove(datasource, id))
        .or(() -> Optional.ofNullable(live.snapshots(datasource, id::equals).get(id)));
  }
}
