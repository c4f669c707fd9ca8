package io.millrace.control;

import com.google.common.collect.Maps;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentPayload;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.druid.DruidCoordinatorClient;
import io.millrace.fleet.protocol.StoredSpec;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.ServiceUnavailableException;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The datasources that have segments, and how much of each the attached Druid serves. */
record Datasources(Fleet fleet) {
  /** Those that the fleet has heard of, with segments or not. */
  NavigableSet<String> known() {
    return fleet.accounts().refresh().values().stream()
        .map(account -> account.id().datasource())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** That of its stream, or else of its latest job. */
  StoredSpec spec(String datasource) {
    return fleet.specs().refresh().stream()
        .filter(each -> each.id().datasource().equals(datasource))
        .max(
            Comparator.comparing((StoredSpec each) -> !each.id().isJob() && !each.terminated())
                .thenComparingLong(StoredSpec::time))
        .orElseThrow(() -> new NotFoundException("no datasource is named " + datasource));
  }

  NavigableMap<String, List<Segment>> all() {
    return new TreeMap<>(
        Maps.filterValues(Maps.toMap(known(), this::segments), segments -> !segments.isEmpty()));
  }

  /** In order of time, without tombstones. */
  List<Segment> segments(String datasource) {
    return fleet.catalogs().latest(datasource, catalog -> catalog.timeline().segments()).stream()
        .filter(segment -> !segment.isTombstone())
        .sorted(Comparator.comparingLong(segment -> segment.interval().start()))
        .toList();
  }

  /** With no Druid attached, a segment is as loaded as it will ever be. */
  List<Segment> loaded(String datasource, List<Segment> segments) {
    Optional<DruidCoordinatorClient> druid = DruidCoordinatorClient.of(fleet.settings());
    if (druid.isEmpty() && fleet.settings().druid().metadataUrl().isPresent()) {
      throw new ServiceUnavailableException(
          "to say what Druid has loaded, millrace.druid.coordinator-url must be set");
    }
    if (druid.isEmpty()) {
      return segments;
    }
    Set<String> ids = druid.get().loaded(datasource);
    return segments.stream().filter(segment -> ids.contains(segment.id(datasource))).toList();
  }

  SegmentPayload payload(String datasource, Segment segment) {
    return SegmentPayload.of(datasource, segment, fleet.storage(), null);
  }
}
