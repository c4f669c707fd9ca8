package io.millrace.realtime.share;

import io.millrace.catalog.OpenSegment;
import io.millrace.druid.view.LiveRows;
import io.millrace.druid.view.RowStore;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.druid.Announcer;
import io.millrace.realtime.follow.BlockFeed;
import io.millrace.realtime.follow.LiveBlock;
import io.millrace.realtime.hold.CatalogView;
import io.millrace.realtime.hold.Weir;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** A replica's keeper between a list of blocks and a stand-in for Druid. */
final class TestReplica implements BlockFeed, Announcer {
  final Problems problems = new Problems(line -> {});
  final Holdings holdings;
  final Map<String, Set<OpenSegment.Id>> announced = new HashMap<>();
  boolean leaving;
  boolean catchesUp = true;
  boolean fetched = true;
  Duration behind = Duration.ZERO;

  /** Readings of these catalogs never end. */
  final Set<String> hanging = new HashSet<>();

  private final Keeper keeper;
  private final List<LiveBlock> topic;
  private final Map<Subscriber, Integer> positions = new HashMap<>();

  TestReplica(
      String name,
      List<LiveBlock> topic,
      Function<String, CatalogView> catalogs,
      RowStore store,
      Clock clock) {
    this.topic = topic;
    holdings = new Holdings(this, store, clock, () -> {});
    Function<String, CatalogView> reading =
        datasource -> {
          if (hanging.contains(datasource)) {
            throw new Hang();
          }
          return catalogs.apply(datasource);
        };
    keeper =
        new Keeper(
            new Keeper.Identity(name, URI.create("http://127.0.0.1:1"), "token"),
            holdings,
            new CatalogReader(reading, this, TestReplica::run, () -> {}),
            this,
            problems,
            clock);
  }

  String name() {
    return keeper.name();
  }

  Keeper.Outcome step(
      Set<String> live, Map<String, Long> revisions, Map<String, RealtimeServer> alive) {
    awaitEnds();
    return keeper.step(new Keeper.Situation(live, revisions, alive, leaving));
  }

  Set<OpenSegment.Id> ids() {
    return announced.getOrDefault(Weir.NAME, Set.of());
  }

  @Override
  public void follow(Subscriber subscriber) {
    positions.put(subscriber, 0);
  }

  @Override
  public void forget(Subscriber subscriber) {
    positions.remove(subscriber);
  }

  @Override
  public boolean awaitEnds() {
    if (catchesUp) {
      positions.replaceAll(
          (subscriber, next) -> {
            topic.stream()
                .skip(next)
                .filter(block -> block.datasource().equals(subscriber.datasource()))
                .forEach(subscriber::take);
            subscriber.caughtUp();
            return topic.size();
          });
    }
    return catchesUp;
  }

  @Override
  public Duration behind() {
    return behind;
  }

  @Override
  public long announce(String datasource, Map<OpenSegment.Id, ? extends LiveRows<?>> segments) {
    announced.put(datasource, Set.copyOf(segments.keySet()));
    return 0;
  }

  @Override
  public boolean isFetched(long position) {
    return fetched;
  }

  @Override
  public void join() {}

  @Override
  public boolean isDiscoverable() {
    return true;
  }

  @Override
  public void leave() {}

  private static void run(Runnable reading) {
    try {
      reading.run();
    } catch (Hang expected) {
      // No one hears of the reading again.
    }
  }

  private static final class Hang extends Error {
    private static final long serialVersionUID = 1;
  }
}
