package io.millrace.realtime;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.millrace.druid.query.Brokers;
import io.millrace.druid.query.QueryEngine;
import io.millrace.druid.view.RowStore;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.Service;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.druid.DruidCoordinatorClient;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.realtime.druid.Announcer;
import io.millrace.realtime.druid.DruidPeon;
import io.millrace.realtime.druid.LiveSegments;
import io.millrace.realtime.follow.BlockFeed;
import io.millrace.realtime.follow.TopicFollower;
import io.millrace.realtime.hold.CatalogView;
import io.millrace.realtime.http.RealtimeHttp;
import io.millrace.realtime.share.Bell;
import io.millrace.realtime.share.CatalogReader;
import io.millrace.realtime.share.Holdings;
import io.millrace.realtime.share.Keeper;
import io.millrace.realtime.share.Presence;
import io.millrace.realtime.share.Situations;
import io.millrace.realtime.sql.ScanRoutes;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Follows the fleet's topics, and answers Druid and the fleet's own SQL on the live rows. */
@Singleton
public final class RealtimeService implements Service {
  private static final Duration SPECS_AGE = Duration.ofSeconds(2);

  @Override
  public void start(Fleet fleet) {
    start(fleet, (http, holdings) -> peon(fleet, http, holdings));
  }

  /** The service with something else in the place of Druid's discovery and endpoints. */
  public static Service announcingTo(Function<Holdings, Announcer> announcer) {
    return fleet -> start(fleet, (http, holdings) -> Optional.of(announcer.apply(holdings)));
  }

  private static void start(
      Fleet fleet, BiFunction<RealtimeHttp, Holdings, Optional<Announcer>> discovery) {
    Lifecycle lifecycle = fleet.lifecycle();
    Bell bell = new Bell();
    RowStore store =
        lifecycle.own(
            new RowStore(
                fleet.settings().stateDir().resolve("live"), Runtime.getRuntime().maxMemory() / 3));
    TopicFollower follower =
        lifecycle.own(
            new TopicFollower(fleet.broker(), fleet.topics(), fleet.checkpoints(), fleet.clock()));
    Holdings holdings = lifecycle.own(new Holdings(follower, store, fleet.clock(), bell));
    RealtimeHttp http = lifecycle.own(new RealtimeHttp(fleet.settings().realtime()));
    ScanRoutes scans = lifecycle.own(new ScanRoutes(http.router(), holdings, fleet.clock()));
    lifecycle.every("abandoned queries", Duration.ofSeconds(10), scans::expire);
    Optional<Announcer> druid = discovery.apply(http, holdings);
    Announcer announcer = druid.orElseGet(NoDruid::new);

    RealtimeServers servers = fleet.realtimeServers();
    Keeper keeper =
        new Keeper(
            new Keeper.Identity(UUID.randomUUID().toString(), http.url(), scans.token()),
            holdings,
            catalogReader(fleet, follower, bell),
            announcer,
            fleet.problems(),
            fleet.clock());
    Situations situations = new Situations(fleet.specs(), fleet.liveStreams(), servers);
    Presence presence =
        lifecycle.own(new Presence(keeper, situations, servers, follower, bell, fleet.problems()));
    fleet.probes().readyOnlyIf(presence::isReady);
    fleet.liveStreams().listen((datasource, stream) -> bell.run());
    lifecycle.beforeStopping(
        () -> {
          presence.leave(
              druid.isPresent() ? fleet.settings().realtime().gracePeriod() : Duration.ZERO);
          announcer.leave();
        });

    lifecycle.every(
        "live streams",
        SPECS_AGE,
        () -> {
          if (situations.refresh(SPECS_AGE)) {
            bell.run();
          }
        });
    lifecycle.every(
        "forgetting replicas",
        Duration.ofMinutes(1),
        () -> servers.forgotten().forEach(name -> servers.put(name, null)));
    lifecycle.every("the realtime certificate", Duration.ofSeconds(30), http::reloadCertificate);
    lifecycle.every(
        "metrics of live rows",
        Duration.ofSeconds(5),
        new HoldingGauges(fleet.metrics(), holdings, follower, store));
    follower.start();
    presence.start();
    announcer.join();
  }

  private static CatalogReader catalogReader(Fleet fleet, BlockFeed feed, Bell bell) {
    ExecutorService threads =
        Executors.newCachedThreadPool(
            new ThreadFactoryBuilder()
                .setNameFormat("millrace-live-catalog-%d")
                .setDaemon(true)
                .build());
    fleet.lifecycle().own(threads::shutdownNow);
    return new CatalogReader(
        datasource -> {
          long now = fleet.clock().millis();
          return fleet.catalogs().latest(datasource, catalog -> CatalogView.of(catalog, now));
        },
        feed,
        threads,
        bell);
  }

  private static Optional<Announcer> peon(Fleet fleet, RealtimeHttp http, LiveSegments segments) {
    FleetSettings settings = fleet.settings();
    Brokers brokers =
        DruidCoordinatorClient.of(settings)
            .map(client -> new Brokers(client::brokers, client.credentials()))
            .orElse(Brokers.NONE);
    QueryEngine engine =
        fleet
            .lifecycle()
            .own(
                new QueryEngine(
                    settings.stateDir().resolve("live-queries"), brokers, fleet.clock()));
    return DruidPeon.start(
            settings, http, engine, segments, fleet.problems(), fleet.metrics(), fleet.clock())
        .map(fleet.lifecycle()::own);
  }
}
