package io.millrace.writer.upkeep;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Segment;
import io.millrace.columns.Interval;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.druid.DruidCoordinatorClient;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.metadata.DruidIngestion;
import io.millrace.metadata.DruidMetadataSync;
import io.millrace.metadata.MetadataStore;
import io.millrace.spec.Redaction;
import io.millrace.storage.DeepStorage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the attached Druid's metadata store in step with this writer's datasources. */
public final class DruidPublisher implements AutoCloseable {
  /** Without a commit, a pass only looks for what others have written. */
  private static final Duration CHECK_PERIOD = Duration.ofSeconds(15);

  private static final Duration RETRY_PERIOD = Duration.ofSeconds(2);

  private final FleetSettings settings;
  private final Catalogs catalogs;
  private final DeepStorage storage;
  private final MetadataStore store;
  private final InstantSource clock;
  private final Aliases aliases;
  private final Map<String, DruidMetadataSync> syncs = new ConcurrentHashMap<>();
  private final Map<String, Pass> passes = new ConcurrentHashMap<>();

  /**
   * The last pass over a datasource.
   *
   * @param lastBehind when one last failed to bring Druid up to date
   * @param replacedSince when each replaced segment that Druid still uses was first seen
   */
  private record Pass(
      long commit,
      Instant time,
      DruidMetadataSync.Outcome outcome,
      Instant lastBehind,
      Map<String, Instant> replacedSince) {}

  public DruidPublisher(
      MetadataStore store,
      FleetSettings settings,
      Catalogs catalogs,
      DeepStorage storage,
      RealtimeServers servers,
      InstantSource clock) {
    this.settings = settings;
    this.catalogs = catalogs;
    this.storage = storage;
    this.store = store;
    this.clock = clock;
    aliases = new Aliases(() -> servers.alive().values(), clock);
  }

  MetadataStore store() {
    return store;
  }

  /**
   * Makes a pass if one is due. Throws if Druid is not as it should be, and returns false if a new
   * version waits for the realtime servers.
   */
  public boolean sync(String datasource) throws IOException {
    long commit = catalogs.cached(datasource, Catalog::number);
    Pass pass = passes.get(datasource);
    if (pass == null
        || (pass.outcome.current() && pass.commit != commit)
        || clock
            .instant()
            .isAfter(pass.time.plus(pass.outcome.current() ? CHECK_PERIOD : RETRY_PERIOD))) {
      pass = pass(datasource, Set.of());
    }
    if (pass.outcome.complaint() != null) {
      throw new IOException(pass.outcome.complaint());
    }
    return pass.outcome.current();
  }

  /**
   * Whether a realtime server may give Druid a stream's rows. Its ids could hide those of Druid's
   * own tasks, or be the same. And only the Coordinator can say when to hand them off.
   */
  boolean allowsLive(String datasource) {
    Pass pass = passes.get(datasource);
    return settings.druid().coordinatorUrl().isPresent()
        && (pass == null || !pass.outcome.contested());
  }

  /** See {@link HandOffs.Druid}. What Druid will never load is not waited for. */
  Optional<String> lacks(String datasource, Interval interval, List<Segment> awaited) {
    if (!allowsLive(datasource)) {
      return Optional.empty();
    }
    Pass pass = passes.get(datasource);
    if (pass == null || !pass.outcome.current()) {
      return Optional.of("Druid's metadata store is not up to date");
    }
    DruidCoordinatorClient druid = DruidCoordinatorClient.of(settings).orElseThrow();
    Set<String> done = Sets.union(druid.loadedIn(datasource, interval), pass.outcome.unused());
    return awaited.stream()
        .filter(segment -> !done.contains(segment.id(datasource)))
        .filter(segment -> druid.loads(datasource, segment.interval()))
        .findFirst()
        .map(segment -> "no Historical has loaded " + segment.id(datasource));
  }

  /**
   * Takes replaced segments from Druid once it serves what replaced them. From Druid 32 its
   * Coordinator leaves that to the Overlord, and there may be none.
   */
  public void retire(String datasource) throws IOException {
    Pass pass = passes.get(datasource);
    if (pass != null && !pass.replacedSince.isEmpty()) {
      Optional<String> overdue = overdue(pass(datasource, loaded(datasource)).replacedSince);
      if (overdue.isPresent()) {
        throw new IOException("no file is deleted, since " + stillUsed(overdue.get()));
      }
    }
  }

  /**
   * Whether Druid has had every commit for some time, and so no longer needs the files that they
   * hid.
   */
  public boolean hasKeptUp(String datasource, Duration time) {
    Pass pass = passes.get(datasource);
    return pass != null
        && pass.outcome.current()
        && pass.commit == catalogs.cached(datasource, Catalog::number)
        && overdue(pass.replacedSince).isEmpty()
        && clock.instant().isAfter(pass.lastBehind.plus(time));
  }

  /** Throws while Druid may need one of the hidden files of an interval. */
  void requireReleased(String datasource, Interval interval) throws IOException {
    catalogs.latest(datasource, Catalog::number);
    DruidMetadataSync.Outcome outcome = pass(datasource, Set.of()).outcome;
    if (!outcome.replaced().isEmpty()) {
      outcome = pass(datasource, loaded(datasource)).outcome;
    }
    if (!outcome.current()) {
      throw new IOException(
          "Druid is not up to date: "
              + requireNonNullElse(
                  outcome.complaint(), "a new version waits for the realtime servers"));
    }
    for (Map.Entry<String, Interval> each : outcome.replaced().entrySet()) {
      if (each.getValue().overlaps(interval)) {
        throw new IOException(stillUsed(each.getKey()));
      }
    }
  }

  /**
   * Throws while Druid is known to be ingesting into the datasource. Work goes on while its store
   * is down, since a pass looks again before it adds a segment.
   */
  void requireDruidIdle(String datasource) throws IOException {
    Optional<String> writer;
    try {
      writer =
          DruidIngestion.underWay(
              store, datasource, catalogs.cached(datasource, Catalog::adoptedAt));
    } catch (IOException e) {
      return;
    }
    if (writer.isPresent()) {
      throw new IOException(
          "it waits, since a new version could hide Druid's own rows: " + writer.get());
    }
  }

  @Override
  public void close() {
    store.close();
  }

  /** Passes share one connection, which none may hold while it waits for its catalog. */
  private Pass pass(String datasource, Set<String> loaded) {
    DruidMetadataSync sync =
        syncs.computeIfAbsent(datasource, same -> new DruidMetadataSync(store, storage, clock));
    synchronized (sync) {
      DruidMetadataSync.View view = catalogs.cached(datasource, DruidMetadataSync.View::of);
      // Read second, so that it knows every version of the view.
      Set<String> withheld = catalogs.cached(datasource, aliases::unannounced);
      return pass(sync, view, loaded, withheld);
    }
  }

  private synchronized Pass pass(
      DruidMetadataSync sync,
      DruidMetadataSync.View view,
      Set<String> loaded,
      Set<String> withheld) {
    String datasource = view.datasource();
    DruidMetadataSync.Outcome outcome = outcome(sync, view, loaded, withheld);
    Instant now = clock.instant();
    Pass last = passes.getOrDefault(datasource, new Pass(0, now, outcome, now, Map.of()));
    Pass pass =
        new Pass(
            view.commit(),
            now,
            outcome,
            (outcome.current() || outcome.complaint() == null)
                    && overdue(last.replacedSince).isEmpty()
                ? last.lastBehind
                : now,
            Maps.toMap(
                outcome.replaced().keySet(), id -> last.replacedSince.getOrDefault(id, now)));
    passes.put(datasource, pass);
    return pass;
  }

  /** A replaced segment that Druid has used for half the time for which its file is kept. */
  private Optional<String> overdue(Map<String, Instant> replacedSince) {
    FleetSettings.Upkeep upkeep = settings.upkeep();
    Instant limit =
        clock
            .instant()
            .minus(Comparators.min(upkeep.keepCompacted(), upkeep.keepReplaced()).dividedBy(2));
    return Maps.filterValues(replacedSince, limit::isAfter).keySet().stream()
        .min(Comparator.naturalOrder());
  }

  private Set<String> loaded(String datasource) {
    return DruidCoordinatorClient.of(settings)
        .map(
            druid ->
                druid.loaded(
                    datasource, catalogs.cached(datasource, catalog -> catalog.open().all())))
        .orElse(Set.of());
  }

  private String stillUsed(String id) {
    return "Druid still uses the replaced segment "
        + id
        + (settings.druid().coordinatorUrl().isPresent()
            ? ", and has not loaded what replaces it"
            : ". If it has no Overlord, the writers need millrace.druid.coordinator-url");
  }

  private DruidMetadataSync.Outcome outcome(
      DruidMetadataSync sync,
      DruidMetadataSync.View view,
      Set<String> loaded,
      Set<String> withheld) {
    if (view.commit() == 0) {
      return new DruidMetadataSync.Outcome(true, null, Map.of(), Set.of(), false);
    }
    try {
      return sync.sync(view, loaded, withheld);
    } catch (IOException | RuntimeException e) {
      Pass last = passes.get(view.datasource());
      return DruidMetadataSync.Outcome.behind(
          Redaction.of(Problems.describe(e)) + "; waiting to try again",
          last != null && last.outcome.contested());
    }
  }
}
