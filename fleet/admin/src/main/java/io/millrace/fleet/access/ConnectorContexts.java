package io.millrace.fleet.access;

import io.millrace.fleet.settings.FleetSettings;
import io.millrace.plugin.Plugins;
import io.millrace.source.ConnectorContext;
import io.millrace.storage.DeepStorage;
import org.jspecify.annotations.Nullable;

/** What a pipeline may use of this process. */
public record ConnectorContexts(FleetSettings settings, DeepStorage storage, Plugins plugins) {
  /** With no limits on access, so that a redirect may lead anywhere. */
  public ConnectorContext unrestricted() {
    return within(null);
  }

  /** Null is the operator's access, which has no limits. */
  public ConnectorContext within(@Nullable Access access) {
    return new ConnectorContext(
        () -> storage,
        settings::storage,
        plugins,
        host -> access == null || access.allowsHost(host),
        access == null ? file -> {} : access.fileCheck());
  }
}
