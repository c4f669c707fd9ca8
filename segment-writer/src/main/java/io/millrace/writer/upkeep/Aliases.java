package io.millrace.writer.upkeep;

import com.google.common.collect.Maps;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.OpenSegment;
import io.millrace.fleet.protocol.RealtimeServer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tells which new versions Druid must not have yet. One would hide an open segment's rows, if the
 * realtime server had not announced them in that version too.
 */
final class Aliases {
  /** A server that takes longer holds the datasource's other rows up no further. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Supplier<Collection<RealtimeServer>> alive;
  private final InstantSource clock;
  private final Map<String, Map<String, Seen>> versions = new ConcurrentHashMap<>();

  /** A server that has this commit has the version's aliases, whatever has been allotted since. */
  private record Seen(long commit, Instant time) {}

  Aliases(Supplier<Collection<RealtimeServer>> alive, InstantSource clock) {
    this.alive = alive;
    this.clock = clock;
  }

  Set<String> unannounced(Catalog catalog) {
    String datasource = catalog.datasource();
    Seen now = new Seen(catalog.open().changedAt(), clock.instant());
    Map<String, Seen> before = versions.getOrDefault(datasource, Map.of());
    Map<String, Seen> after =
        Maps.toMap(
            catalog.open().all().stream()
                .flatMap(segment -> segment.ids().stream().skip(1))
                .map(OpenSegment.Id::version)
                .iterator(),
            version -> before.getOrDefault(version, now));
    versions.put(datasource, after);
    return Set.copyOf(
        Maps.filterValues(
                after,
                seen ->
                    now.time.isBefore(seen.time.plus(PATIENCE))
                        && slowest(datasource) < seen.commit)
            .keySet());
  }

  private long slowest(String datasource) {
    return alive.get().stream()
        .filter(RealtimeServer::announced)
        .flatMap(server -> Stream.ofNullable(server.datasources().get(datasource)))
        .mapToLong(RealtimeServer.Held::commit)
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
