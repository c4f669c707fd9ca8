package io.millrace.realtime.discovery;

import io.millrace.fleet.settings.FleetSettings;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.util.Optional;

/** Where Druid looks for its servers. One thread at a time calls it, over and over. */
public interface Discovery extends AutoCloseable {
  /**
   * Empty if the settings name none. It throws {@link IllegalArgumentException} if they are wrong.
   */
  static Optional<Discovery> of(FleetSettings.Druid druid, URI url, Clock clock) {
    if (!druid.hasDiscovery()) {
      return Optional.empty();
    }
    if (druid.metadataUrl().isEmpty() || druid.coordinatorUrl().isEmpty()) {
      throw new IllegalArgumentException(
          "Druid's discovery needs millrace.druid.metadata-url and millrace.druid.coordinator-url too, since live rows are handed off through them");
    }
    if (druid.zookeeper().isEmpty()) {
      return Optional.of(new KubernetesDiscovery(druid.kubernetes(), clock));
    }
    if (druid.kubernetes().clusterIdentifier().isPresent()) {
      throw new IllegalArgumentException(
          "set only one of millrace.druid.zookeeper and millrace.druid.kubernetes.cluster-identifier, as Druid uses only one");
    }
    return Optional.of(new ZooKeeperDiscovery(druid, url, clock));
  }

  /** Sees to it that this replica is listed. */
  void register(DruidNode node) throws IOException, InterruptedException;

  /** Sees to it that it is not, even by a process that had its place before. */
  void deregister() throws IOException, InterruptedException;

  @Override
  void close();
}
