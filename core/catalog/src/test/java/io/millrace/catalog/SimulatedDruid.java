package io.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import io.millrace.columns.Interval;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.druid.java.util.common.Intervals;
import org.apache.druid.timeline.DataSegment;
import org.apache.druid.timeline.SegmentTimeline;
import org.apache.druid.timeline.TimelineObjectHolder;

/**
 * Druid's own timeline over a metadata store, Historicals that load in any order, and a realtime
 * server that follows the catalog in its own time.
 */
final class SimulatedDruid {
  private static final String NAME = "weir";

  private final Map<String, Segment> stored = new LinkedHashMap<>();
  private final Map<String, Segment> loaded = new LinkedHashMap<>();
  private final Catalog followed = new Catalog(NAME);

  /** What a realtime server's rows are known by, in place of a file's path. */
  static String path(OpenSegment.Key key) {
    return key.toString();
  }

  /** Has the realtime server take in the commits up to one. */
  void follow(List<Manifest> commits, long last) {
    commits.stream().limit(last).skip(followed.number()).toList().forEach(followed::apply);
  }

  Catalog followed() {
    return followed;
  }

  /** As a writer does, it adds nothing while an alias is yet to be announced. */
  void sync(Catalog catalog) {
    Set<OpenSegment.Id> announced =
        followed.open().all().stream()
            .flatMap(each -> each.ids().stream())
            .collect(Collectors.toSet());
    Set<String> withheld =
        catalog.open().all().stream()
            .flatMap(each -> each.ids().stream().skip(1))
            .filter(id -> !announced.contains(id))
            .map(OpenSegment.Id::version)
            .collect(Collectors.toSet());
    Map<String, Segment> listed = byId(catalog.timeline().segments());
    if (listed.values().stream()
        .noneMatch(
            each -> withheld.contains(each.version()) && !stored.containsKey(each.id(NAME)))) {
      listed.forEach((id, segment) -> assertThat(stored.put(id, segment)).isIn(null, segment));
    }
    SegmentTimeline served = timeline(loaded.values());
    for (Segment each : List.copyOf(stored.values())) {
      if (!listed.containsKey(each.id(NAME))
          && (served.isOvershadowed(Ticks.toDruid(each))
              || (each.isTombstone() && !hidesAny(each)))) {
        stored.remove(each.id(NAME));
        loaded.remove(each.id(NAME));
      }
    }
  }

  /** The Coordinator has nothing loaded that a stored version hides. */
  void load(Predicate<Segment> chosen) {
    SegmentTimeline used = timeline(stored.values());
    stored.values().stream()
        .filter(each -> !used.isOvershadowed(Ticks.toDruid(each)) && chosen.test(each))
        .forEach(each -> loaded.put(each.id(NAME), each));
  }

  /** Whether the Coordinator's view of an interval shows all of these on Historicals. */
  boolean hasLoaded(Interval interval, List<Segment> awaited) {
    Set<String> shown =
        ids(timeline(servers().values())
                .lookupWithIncompletePartitions(Intervals.utc(interval.start(), interval.end())))
            .filter(loaded::containsKey)
            .collect(Collectors.toSet());
    return shown.containsAll(byId(awaited).keySet());
  }

  /** The segments that a Broker asks for at each tick. */
  IntFunction<List<Segment>> broker() {
    Map<String, Segment> servers = servers();
    SegmentTimeline timeline = timeline(servers.values());
    return tick -> ids(timeline.lookup(Intervals.utc(tick, tick + 1))).map(servers::get).toList();
  }

  /** A Broker prefers a Historical. No two open segments may have one id. */
  private Map<String, Segment> servers() {
    List<Segment> live = new ArrayList<>();
    for (OpenSegment open : followed.open().all()) {
      open.ids().forEach(id -> live.add(id.with(Ticks.file(path(open.key()), 0, 1))));
    }
    Map<String, Segment> all = new LinkedHashMap<>(byId(live));
    all.putAll(loaded);
    return all;
  }

  private boolean hidesAny(Segment tombstone) {
    return stored.values().stream()
        .anyMatch(
            each ->
                each.version().compareTo(tombstone.version()) < 0
                    && each.interval().overlaps(tombstone.interval()));
  }

  private static Stream<String> ids(List<TimelineObjectHolder<String, DataSegment>> holders) {
    return holders.stream()
        .flatMap(holder -> Streams.stream(holder.getObject().payloads()))
        .map(segment -> segment.getId().toString());
  }

  private static SegmentTimeline timeline(Collection<Segment> segments) {
    return SegmentTimeline.forSegments(segments.stream().map(Ticks::toDruid).toList());
  }

  private static Map<String, Segment> byId(List<Segment> segments) {
    return Maps.uniqueIndex(segments, segment -> segment.id(NAME));
  }
}
