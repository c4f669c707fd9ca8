package io.millrace.writer.upkeep;

import io.millrace.catalog.Catalog;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.FleetSettings;
import io.millrace.fleet.MountedFiles;
import io.millrace.fleet.Problems;
import io.millrace.metadata.MetadataStore;
import io.millrace.metadata.Mirror;
import io.millrace.spec.Redaction;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the attached Druid's metadata store in step with this writer's datasources. */
public final class Mirroring implements AutoCloseable {
  /** Without a commit, a pass only looks for what others have written. */
  private static final Duration CHECK_PERIOD = Duration.ofSeconds(15);

  private static final Duration RETRY_PERIOD = Duration.ofSeconds(2);

  private final Fleet fleet;
  private final MetadataStore store;
  private final Map<String, Mirror> mirrors = new ConcurrentHashMap<>();
  private final Map<String, Pass> passes = new ConcurrentHashMap<>();

  /** The last pass over a datasource, and when one last failed to bring Druid up to date. */
  private record Pass(long commit, Instant time, Mirror.Outcome outcome, Instant lastBehind) {}

  private Mirroring(Fleet fleet, MetadataStore store) {
    this.fleet = fleet;
    this.store = store;
  }

  /** Empty if no Druid is attached. */
  public static Optional<Mirroring> of(Fleet fleet) {
    FleetSettings.Druid druid = fleet.settings().druid();
    return druid
        .metadataUrl()
        .map(
            url ->
                new Mirroring(
                    fleet,
                    new MetadataStore(
                        url,
                        druid.user().orElse(null),
                        () -> druid.passwordFile().map(MountedFiles::secret).orElse(null),
                        druid.tableBase())));
  }

  MetadataStore store() {
    return store;
  }

  /** Makes a pass if one is due. Throws if Druid is not as it should be. */
  public void sync(String datasource) throws IOException {
    long commit = fleet.catalogs().cached(datasource, Catalog::number);
    Pass pass = passes.get(datasource);
    if (pass == null
        || (pass.outcome.current() && pass.commit != commit)
        || Instant.now()
            .isAfter(pass.time.plus(pass.outcome.current() ? CHECK_PERIOD : RETRY_PERIOD))) {
      Mirror.Outcome outcome = outcome(fleet.catalogs().cached(datasource, Mirror.View::of));
      Instant now = Instant.now();
      pass =
          new Pass(
              commit, now, outcome, !outcome.current() || pass == null ? now : pass.lastBehind);
      passes.put(datasource, pass);
    }
    if (pass.outcome.complaint() != null) {
      throw new IOException(pass.outcome.complaint());
    }
  }

  /**
   * Whether Druid has had every commit for some time, and so no longer needs the files that they
   * hid.
   */
  boolean hasKeptUp(String datasource, Duration time) {
    Pass pass = passes.get(datasource);
    return pass != null
        && pass.outcome.current()
        && Instant.now().isAfter(pass.lastBehind.plus(time));
  }

  @Override
  public void close() {
    store.close();
  }

  private Mirror.Outcome outcome(Mirror.View view) {
    if (view.commit() == 0) {
      return new Mirror.Outcome(true, null);
    }
    try {
      return mirrors
          .computeIfAbsent(view.datasource(), same -> new Mirror(store, fleet.storage()))
          .sync(view);
    } catch (IOException | RuntimeException e) {
      return new Mirror.Outcome(
          false, Redaction.of(Problems.describe(e)) + "; waiting to try again");
    }
  }
}
