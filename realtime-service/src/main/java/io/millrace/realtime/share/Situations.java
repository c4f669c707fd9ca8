package io.millrace.realtime.share;

import com.google.common.collect.Maps;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.kafka.FollowedTable;
import io.millrace.fleet.protocol.LiveStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells a replica what the fleet's tables say, without asking the broker. */
public final class Situations {
  private final Specs specs;
  private final FollowedTable<LiveStream> streams;
  private final RealtimeServers servers;
  private volatile @Nullable Set<String> live;

  public Situations(Specs specs, FollowedTable<LiveStream> streams, RealtimeServers servers) {
    this.specs = specs;
    this.streams = streams;
    this.servers = servers;
  }

  /** Reads the specs again, unless that was done within this time. Returns whether it matters. */
  public boolean refresh(Duration age) {
    Set<String> before = live;
    Set<String> now =
        Specs.streamsOf(specs.recent(age)).stream()
            .filter(
                stream ->
                    !stream.terminated()
                        && specs.compiles(stream)
                        && specs.pipeline(stream).canBeLive())
            .map(stream -> stream.id().datasource())
            .collect(Collectors.toUnmodifiableSet());
    live = now;
    return !now.equals(before);
  }

  /** Nothing, until the specs have been read. */
  Optional<Keeper.Situation> now(boolean leaving) {
    return Optional.ofNullable(live)
        .map(
            datasources ->
                new Keeper.Situation(
                    datasources,
                    Map.copyOf(Maps.transformValues(streams.values(), LiveStream::revision)),
                    servers.alive(),
                    leaving));
  }
}
