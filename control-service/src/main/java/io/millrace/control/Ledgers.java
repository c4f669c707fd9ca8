package io.millrace.control;

import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.RealtimeServer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The datasources' ledgers, with what the realtime servers say of their rows. */
@Singleton
public final class Ledgers {
  private static final Duration SPECS_AGE = Duration.ofSeconds(10);

  private final FleetClient client;
  private final RealtimeServers servers;
  private final Specs specs;

  Ledgers(FleetClient client, RealtimeServers servers, Specs specs) {
    this.client = client;
    this.servers = servers;
    this.specs = specs;
  }

  List<PipelineState> states() {
    return client.ledgerStates();
  }

  Optional<Ledger> of(String datasource) {
    List<PipelineState> own =
        states().stream().filter(each -> each.id().datasource().equals(datasource)).toList();
    return own.isEmpty() ? Optional.empty() : Optional.of(of(datasource, own));
  }

  Ledger of(String datasource, Collection<PipelineState> own) {
    return Ledger.ofDatasource(
        own, holdings(datasource).mapToLong(RealtimeServer.Held::events).max().orElse(0));
  }

  /** How many realtime servers hold a datasource. */
  int liveReplicas(String datasource) {
    return (int) holdings(datasource).count();
  }

  LiveStatus live() {
    return LiveStatus.of(servers.alive().values(), liveStreams());
  }

  /** The datasources whose stream is running, and can be live. */
  List<String> liveStreams() {
    return specs.activeStreams(SPECS_AGE).stream()
        .filter(stream -> specs.pipeline(stream).canBeLive())
        .map(stream -> stream.id().datasource())
        .toList();
  }

  private Stream<RealtimeServer.Held> holdings(String datasource) {
    return servers.alive().values().stream()
        .map(server -> server.datasources().get(datasource))
        .filter(Objects::nonNull);
  }
}
