package io.millrace.fleet.admin;

import io.millrace.catalog.Catalogs;
import io.millrace.fleet.druid.DruidCoordinatorClient;
import io.millrace.fleet.druid.MetadataStores;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.metadata.DruidIngestion;
import io.millrace.metadata.MetadataStore;
import io.millrace.spec.Redaction;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;

/**
 * Keeps Millrace from starting a datasource that is Druid's. Once both had written to it, it would
 * be too late to adopt it.
 */
public record DruidGuard(FleetSettings settings, Catalogs catalogs) {
  /** Throws {@link SpecException}, or {@link UncheckedIOException} if Druid cannot be asked. */
  void requireNotDruids(String datasource) {
    FleetSettings.Druid druid = settings.druid();
    // Once a datasource has a catalog, its writer is the one that looks out for Druid.
    if ((druid.metadataUrl().isEmpty() && druid.coordinatorUrl().isEmpty())
        || catalogs.has(datasource)) {
      return;
    }
    Optional<String> claim;
    try {
      claim = claim(datasource);
    } catch (IOException | UncheckedIOException e) {
      throw new UncheckedIOException(
          new IOException(
              "the spec is refused until it is known whether Druid has %s: %s"
                  .formatted(datasource, Redaction.of(Problems.describe(e)))));
    }
    if (claim.isPresent()) {
      throw new SpecException(
          "dataSchema.dataSource",
          claim.get() + "; take the datasource over first with `millrace adopt`");
    }
  }

  private Optional<String> claim(String datasource) throws IOException {
    Optional<DruidCoordinatorClient> coordinator = DruidCoordinatorClient.of(settings);
    if (coordinator.isPresent() && coordinator.get().datasources().contains(datasource)) {
      return Optional.of("Druid already has " + datasource);
    }
    try (MetadataStore store = MetadataStores.of(settings).orElse(null)) {
      return store != null
          ? DruidIngestion.claim(store, datasource)
          : coordinator.flatMap(druid -> claimOfOverlord(druid, datasource));
    }
  }

  private static Optional<String> claimOfOverlord(DruidCoordinatorClient druid, String datasource) {
    try {
      return druid.supervisors().stream()
          .filter(each -> each.feeds(datasource))
          .findFirst()
          .map(each -> "Druid has the supervisor " + each.id())
          .or(
              () ->
                  druid.activeTasks(datasource).stream()
                      .findFirst()
                      .map(task -> "Druid has the task " + task));
    } catch (UncheckedIOException e) {
      throw new UncheckedIOException(
          new IOException(
              Problems.describe(e)
                  + ". Unless the Overlord is at that address too, set millrace.druid.metadata-url here"));
    }
  }
}
