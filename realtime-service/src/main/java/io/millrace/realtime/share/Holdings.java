package io.millrace.realtime.share;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.millrace.catalog.OpenSegment;
import io.millrace.catalog.Positions;
import io.millrace.druid.view.RowStore;
import io.millrace.druid.view.RowsSnapshot;
import io.millrace.realtime.druid.LiveSegments;
import io.millrace.realtime.follow.BlockFeed;
import io.millrace.realtime.hold.CatalogView;
import io.millrace.realtime.hold.Holding;
import io.millrace.realtime.hold.UnpublishedRows;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** What a replica has, by datasource, and the queries' way to it. */
public final class Holdings implements LiveSegments, UnpublishedRows, AutoCloseable {
  private final BlockFeed feed;
  private final RowStore store;
  private final Clock clock;
  private final Runnable changed;
  private final Map<String, Holding> all = new ConcurrentHashMap<>();

  /** It runs {@code changed} when a datasource has caught up, or has failed. */
  public Holdings(BlockFeed feed, RowStore store, Clock clock, Runnable changed) {
    this.feed = feed;
    this.store = store;
    this.clock = clock;
    this.changed = changed;
  }

  @Override
  public Map<OpenSegment.Id, RowsSnapshot> snapshots(
      String datasource, Predicate<OpenSegment.Id> asked) {
    return fresh(datasource).map(holding -> holding.snapshots(asked)).orElseGet(Map::of);
  }

  @Override
  public Optional<List<RowsSnapshot>> after(
      String datasource, long commit, List<Positions> positions) {
    // Unlike Druid, the caller can say that its answer lacks the live rows.
    return fresh(datasource)
        .filter(any -> !feed.isStuck())
        .flatMap(holding -> holding.after(commit, positions));
  }

  public Map<String, Holding.Summary> summaries() {
    return ImmutableMap.copyOf(Maps.transformValues(all, Holding::summary));
  }

  @Override
  public void close() {
    all.keySet().forEach(this::drop);
  }

  Optional<Holding> of(String datasource) {
    return Optional.ofNullable(all.get(datasource));
  }

  void begin(String datasource, CatalogView view) {
    Holding holding = new Holding(datasource, view, store, clock, changed);
    all.put(datasource, holding);
    feed.follow(holding);
  }

  void drop(String datasource) {
    Holding holding = all.remove(datasource);
    if (holding != null) {
      feed.forget(holding);
      holding.close();
    }
  }

  boolean isStuck() {
    return feed.isStuck();
  }

  private Optional<Holding> fresh(String datasource) {
    Optional<Holding> holding = of(datasource).filter(Holding::isComplete);
    holding.ifPresent(any -> feed.awaitEnds());
    return holding;
  }
}
