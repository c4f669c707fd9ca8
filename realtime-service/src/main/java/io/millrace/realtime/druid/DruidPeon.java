package io.millrace.realtime.druid;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.catalog.OpenSegment;
import io.millrace.druid.query.QueryEngine;
import io.millrace.druid.view.LiveRows;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.realtime.discovery.Discovery;
import io.millrace.realtime.discovery.DruidNode;
import io.millrace.realtime.discovery.Registration;
import io.millrace.realtime.http.RealtimeHttp;
import io.vertx.ext.web.Router;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Makes a replica look to Druid like one of its own ingestion tasks, which it calls peons. */
public final class DruidPeon implements Announcer, AutoCloseable {
  private static final Duration UPKEEP_PERIOD = Duration.ofSeconds(1);
  private static final Duration LEAVING_STEP = Duration.ofMillis(50);

  /** For a query that a Broker planned just before it learnt that a segment had gone. */
  private static final Duration LAST_CALL = Duration.ofSeconds(1);

  private static final Duration LAST_ANSWER = Duration.ofSeconds(30);

  private record LoadCapabilities(int numLoadingThreads, int numTurboLoadingThreads) {}

  private final FleetSettings.Druid druid;
  private final URI url;
  private final Clock clock;
  private final DruidQueries queries;
  private final Inventory inventory;
  private final Followers followers;
  private final Registration registration;
  private final Lifecycle timers;

  private DruidPeon(
      FleetSettings.Druid druid,
      URI url,
      Discovery discovery,
      DruidQueries queries,
      Problems problems,
      Clock clock) {
    this.druid = druid;
    this.url = url;
    this.queries = queries;
    this.clock = clock;
    inventory = new Inventory(ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
    followers = new Followers(clock);
    registration = new Registration(discovery, followers::exist, problems, clock);
    // The fleet's timers stop before a replica has handed its share over.
    timers = new Lifecycle(problems);
  }

  /**
   * Adds Druid's endpoints to a server that already listens. Without discovery in the settings it
   * adds none, and returns nothing. It throws {@link IllegalArgumentException} if they are wrong.
   */
  public static Optional<DruidPeon> start(
      FleetSettings settings,
      RealtimeHttp http,
      QueryEngine engine,
      LiveSegments live,
      Problems problems,
      MeterRegistry metrics,
      Clock clock) {
    return Discovery.of(settings.druid(), http.url(), clock)
        .map(
            discovery -> {
              CallerGuard guard = new CallerGuard(settings.realtime(), http.url());
              DruidQueries queries =
                  new DruidQueries(engine, live, settings.realtime().queryThreads(), metrics);
              DruidPeon peon =
                  new DruidPeon(settings.druid(), http.url(), discovery, queries, problems, clock);
              peon.route(http.router(), guard);
              peon.timers.every("the login of Druid's servers", UPKEEP_PERIOD, guard::reload);
              peon.timers.every("announcing to Druid", UPKEEP_PERIOD, peon.registration::renew);
              return peon;
            });
  }

  @Override
  public long announce(String datasource, Map<OpenSegment.Id, ? extends LiveRows<?>> segments) {
    return inventory.announce(
        datasource, Maps.toMap(segments.keySet(), id -> content(requireNonNull(segments.get(id)))));
  }

  @Override
  public boolean isFetched(long position) {
    return followers.allHave(position);
  }

  @Override
  public void join() {
    registration.join(DruidNode.joinedAt(clock.instant(), url, druid.tier()));
  }

  @Override
  public boolean isDiscoverable() {
    return registration.isListed() && followers.exist();
  }

  @Override
  public void leave() {
    boolean followed = followers.exist();
    long end = inventory.end();
    for (long steps = Followers.PATIENCE.dividedBy(LEAVING_STEP);
        steps > 0 && !isFetched(end);
        steps--) {
      Uninterruptibles.sleepUninterruptibly(LEAVING_STEP);
    }
    registration.close();
    if (followed) {
      Uninterruptibles.sleepUninterruptibly(LAST_CALL);
    }
    queries.awaitIdle(LAST_ANSWER);
  }

  /** Waits for nobody. To spare Druid's queries, {@link #leave} first. */
  @Override
  public void close() {
    timers.close();
    registration.close();
    queries.close();
  }

  private void route(Router router, CallerGuard guard) {
    // These tell nothing. To refuse the first would stop the Coordinator from loading any segment.
    router
        .get("/druid-internal/v1/segments/loadCapabilities")
        .handler(call -> Replies.send(call, 200, new LoadCapabilities(1, 1)));
    router.get("/status/health").handler(call -> Replies.send(call, 200, true));

    Stream.of("/druid/*", "/druid-internal/*", "/druid-ext/*", "/status/*")
        .forEach(path -> router.route(path).handler(guard::admit));
    router
        .get("/druid-internal/v1/segments")
        .handler(call -> InventoryPoll.handle(call, inventory, followers));
    router.post("/druid/v2").handler(queries::submit);
    router.delete("/druid/v2/:id").handler(queries::cancel);
    // A Broker may list every server's properties, and a Coordinator sends each its table of users.
    router.get("/status").handler(call -> Replies.send(call, 200, Map.of("modules", List.of())));
    router.get("/status/properties").handler(call -> Replies.send(call, 200, Map.of()));
    router
        .post("/druid-ext/basic-security/*")
        .handler(call -> call.request().end().onSuccess(discarded -> call.response().end()));
  }

  private Inventory.Content content(LiveRows<?> rows) {
    return new Inventory.Content(druid.announceSchemas() ? rows.types() : Map.of(), rows.events());
  }
}
