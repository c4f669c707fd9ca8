package io.millrace.control;

import com.google.common.collect.Maps;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentPayload;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.druid.DruidCoordinatorClient;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.storage.DeepStorage;
import jakarta.inject.Singleton;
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
@Singleton
public final class Datasources {
  private final Table<PipelineState> states;
  private final Specs specs;
  private final Catalogs catalogs;
  private final FleetSettings settings;
  private final DeepStorage storage;

  public Datasources(
      Table<PipelineState> states,
      Specs specs,
      Catalogs catalogs,
      FleetSettings settings,
      DeepStorage storage) {
    this.states = states;
    this.specs = specs;
    this.catalogs = catalogs;
    this.settings = settings;
    this.storage = storage;
  }

  /** Those that the fleet has heard of, with segments or not. */
  NavigableSet<String> known() {
    return states.refresh().values().stream()
        .map(state -> state.id().datasource())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** That of its stream, or else of its latest job. */
  StoredSpec spec(String datasource) {
    return specs.refresh().stream()
        .filter(each -> each.id().datasource().equals(datasource))
        .max(
            Comparator.comparing(
                    (StoredSpec each) -> each instanceof StreamSpec stream && !stream.terminated())
                .thenComparingLong(StoredSpec::time))
        .orElseThrow(() -> new NotFoundException("no datasource is named " + datasource));
  }

  NavigableMap<String, List<Segment>> all() {
    return new TreeMap<>(
        Maps.filterValues(Maps.toMap(known(), this::segments), segments -> !segments.isEmpty()));
  }

  /** In order of time, without tombstones. */
  List<Segment> segments(String datasource) {
    return catalogs.latest(datasource, catalog -> catalog.timeline().segments()).stream()
        .filter(segment -> !segment.isTombstone())
        .sorted(Comparator.comparingLong(segment -> segment.interval().start()))
        .toList();
  }

  /** With no Druid attached, a segment is as loaded as it will ever be. */
  List<Segment> loaded(String datasource, List<Segment> segments) {
    Optional<DruidCoordinatorClient> druid = DruidCoordinatorClient.of(settings);
    if (druid.isEmpty() && settings.druid().metadataUrl().isPresent()) {
      throw new ServiceUnavailableException(
          "to say what Druid has loaded, millrace.druid.coordinator-url must be set");
    }
    if (druid.isEmpty()) {
      return segments;
    }
    Set<String> ids =
        druid
            .get()
            .loaded(datasource, catalogs.cached(datasource, catalog -> catalog.open().all()));
    return segments.stream().filter(segment -> ids.contains(segment.id(datasource))).toList();
  }

  SegmentPayload payload(String datasource, Segment segment) {
    return SegmentPayload.of(datasource, segment, storage, null);
  }
}
