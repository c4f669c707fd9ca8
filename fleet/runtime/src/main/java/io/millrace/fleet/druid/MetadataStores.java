package io.millrace.fleet.druid;

import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.MountedFiles;
import io.millrace.metadata.MetadataStore;
import java.util.Optional;

/** Opens the metadata store that the settings name. */
public final class MetadataStores {
  private MetadataStores() {}

  /** Empty if they name none. */
  public static Optional<MetadataStore> of(FleetSettings settings) {
    FleetSettings.Druid druid = settings.druid();
    return druid
        .metadataUrl()
        .map(
            url ->
                new MetadataStore(
                    url,
                    druid.user().orElse(null),
                    () -> druid.passwordFile().map(MountedFiles::secret).orElse(null),
                    druid.tableBase()));
  }
}
