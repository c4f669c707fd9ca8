package io.millrace.realtime.share;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.druid.Announcer;
import java.net.URI;
import java.time.Clock;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Keeps a replica's share of the datasources. One thread calls it, and it waits for nothing. */
public final class Keeper {
  private final Identity self;
  private final Holdings holdings;
  private final CatalogReader catalogs;
  private final Announcer announcer;
  private final Problems problems;
  private final Clock clock;
  private final Map<String, Tenancy> tenancies = new HashMap<>();

  /** Who the replica is, and how the fleet's own SQL gets in. */
  public record Identity(String name, URI url, String token) {
    @Override
    public String toString() {
      return name;
    }
  }

  /**
   * What the replica knows of the fleet.
   *
   * @param live the datasources with a stream that can be live
   * @param revisions of all that have ever had an open epoch
   * @param alive the replicas, by name
   */
  public record Situation(
      Set<String> live,
      Map<String, Long> revisions,
      Map<String, RealtimeServer> alive,
      boolean leaving) {}

  /**
   * How the replica stands after a step.
   *
   * @param caughtUp whether it has all of its share that it can get
   * @param announcing whether Druid is about to fetch some ids
   * @param needed whether Druid would miss rows without it
   */
  public record Outcome(
      RealtimeServer heartbeat, boolean caughtUp, boolean announcing, boolean needed) {}

  public Keeper(
      Identity self,
      Holdings holdings,
      CatalogReader catalogs,
      Announcer announcer,
      Problems problems,
      Clock clock) {
    this.self = self;
    this.holdings = holdings;
    this.catalogs = catalogs;
    this.announcer = announcer;
    this.problems = problems;
    this.clock = clock;
  }

  public String name() {
    return self.name;
  }

  public Outcome step(Situation now) {
    Shares shares = new Shares(self.name, now.leaving, now.alive);
    Set<String> share =
        Set.copyOf(Sets.filter(Sets.union(now.live, now.revisions.keySet()), shares::isMine));
    share.forEach(datasource -> tenancies.computeIfAbsent(datasource, this::tenancy));
    Map.copyOf(tenancies)
        .forEach(
            (datasource, tenancy) -> {
              step(datasource, tenancy, shares, now);
              if (!share.contains(datasource) && holdings.of(datasource).isEmpty()) {
                tenancies.remove(datasource);
                problems.clear(subject(datasource));
              }
            });
    Collection<Tenancy> all = tenancies.values();
    return new Outcome(
        heartbeat(now.leaving),
        all.stream()
            .allMatch(
                each ->
                    each.standing() != Tenancy.Standing.CATCHING_UP || each.problem().isPresent()),
        all.stream().anyMatch(each -> each.standing() == Tenancy.Standing.ANNOUNCING),
        all.stream().anyMatch(Tenancy::isNeeded));
  }

  private void step(String datasource, Tenancy tenancy, Shares shares, Situation now) {
    try {
      tenancy.step(
          shares, now.live.contains(datasource), now.revisions.getOrDefault(datasource, 0L));
    } catch (RuntimeException e) {
      tenancy.failed(e);
    }
    tenancy
        .problem()
        .ifPresentOrElse(
            problem -> problems.report(subject(datasource), problem),
            () -> problems.clear(subject(datasource)));
  }

  private RealtimeServer heartbeat(boolean leaving) {
    Map<String, RealtimeServer.Held> held = new TreeMap<>();
    Map<Integer, Long> keepFrom = new TreeMap<>();
    holdings
        .summaries()
        .forEach(
            (datasource, summary) -> {
              summary
                  .keepFrom()
                  .forEach((partition, offset) -> keepFrom.merge(partition, offset, Math::min));
              requireNonNull(tenancies.get(datasource))
                  .claim()
                  .ifPresent(
                      commit ->
                          held.put(
                              datasource,
                              new RealtimeServer.Held(commit, summary.unpublishedEvents())));
            });
    return new RealtimeServer(
        clock.millis(), self.url, announcer.isDiscoverable(), leaving, held, keepFrom, self.token);
  }

  private Tenancy tenancy(String datasource) {
    return new Tenancy(
        datasource, new CatalogWatch(datasource, catalogs, clock), holdings, announcer, clock);
  }

  private static String subject(String datasource) {
    return "live rows of " + datasource;
  }
}
