package io.millrace.fleet.client;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.fleet.kafka.FollowedTable;
import io.millrace.fleet.protocol.RealtimeServer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The replicas of the realtime service. One is alive for as long as this process goes on hearing
 * from it, so their clocks need not agree.
 */
public final class RealtimeServers {
  public static final Duration SILENCE = RealtimeServer.PERIOD.multipliedBy(4);

  /** A replica that restarts within this time finds the blocks that it had. */
  public static final Duration REMEMBERED = Duration.ofMinutes(5);

  private final FollowedTable<RealtimeServer> table;
  private final Clock clock;
  private final Map<String, Instant> heardAt = new ConcurrentHashMap<>();

  public RealtimeServers(FollowedTable<RealtimeServer> table, Clock clock) {
    this.table = table;
    this.clock = clock;
    table.listen(
        (name, server) ->
            heardAt.compute(name, (same, last) -> server.map(this::heard).orElse(null)));
  }

  /** By name, with those that are leaving. */
  public Map<String, RealtimeServer> alive() {
    return heardWithin(SILENCE);
  }

  /** The oldest offset of each partition of the rolled-up topic that has not been handed off. */
  public Map<Integer, Long> keepFrom() {
    return heardWithin(REMEMBERED).values().stream()
        .flatMap(server -> server.keepFrom().entrySet().stream())
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::min));
  }

  /** The names of those that are long gone. */
  public Set<String> forgotten() {
    return Set.copyOf(Sets.difference(table.values().keySet(), heardWithin(REMEMBERED).keySet()));
  }

  /** Says how a replica stands or, with null, that it has gone. */
  public void put(String name, @Nullable RealtimeServer server) {
    table.put(name, server);
  }

  /** A process that starts reads old records too. */
  private Instant heard(RealtimeServer server) {
    Instant said = Instant.ofEpochMilli(server.time());
    return said.plus(REMEMBERED).isBefore(clock.instant()) ? said : clock.instant();
  }

  private Map<String, RealtimeServer> heardWithin(Duration time) {
    Map<String, RealtimeServer> all = Map.copyOf(table.values());
    Instant since = clock.instant().minus(time);
    return Map.copyOf(
        Maps.filterKeys(all, name -> heardAt.getOrDefault(name, Instant.MIN).isAfter(since)));
  }
}
