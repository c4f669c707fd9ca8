package io.millrace.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Positions;
import io.millrace.catalog.RefusedUpdateException;
import io.millrace.catalog.Segment;
import io.millrace.catalog.SegmentPayload;
import io.millrace.druid.time.Times;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Reads what Druid has of a datasource that it has stopped writing. */
public final class Adoption {
  private Adoption() {}

  /** Throws {@link RefusedUpdateException} unless Druid's segments and offsets are final. */
  public static CatalogUpdate.Adopt of(MetadataStore store, String datasource) throws IOException {
    return store.inTransaction(
        tables -> {
          List<DruidTables.Row> rows = tables.segments(datasource);
          long lastWritten =
              rows.stream().mapToLong(row -> Times.instant(row.created())).max().orElse(0);
          requireStopped(tables, datasource, lastWritten);
          List<DruidSupervisor> supervisors = tables.supervisors();
          List<Positions> positions = offsets(tables, supervisors, datasource);
          if (rows.isEmpty()
              && positions.isEmpty()
              && supervisors.stream().noneMatch(each -> each.feeds(datasource))) {
            throw new RefusedUpdateException("Druid has no datasource named " + datasource);
          }
          Map<String, SegmentPayload> used = new TreeMap<>();
          tables.payloads(
              datasource,
              rows.stream()
                  .filter(DruidTables.Row::used)
                  .map(DruidTables.Row::id)
                  .collect(Collectors.toSet()),
              used::put);
          requireStopped(tables, datasource, lastWritten);
          if (!Set.copyOf(tables.segments(datasource)).equals(Set.copyOf(rows))) {
            throw new RefusedUpdateException(
                "Druid's segments changed while they were being read; try again");
          }
          return new CatalogUpdate.Adopt(segments(used), positions, lastWritten);
        });
  }

  private static void requireStopped(DruidTables tables, String datasource, long lastWritten)
      throws SQLException {
    Optional<String> writer = DruidIngestion.underWay(tables, datasource, lastWritten);
    if (writer.isPresent()) {
      throw new RefusedUpdateException(
          writer.get()
              + "; try again when Druid's supervisors are suspended and its tasks have published");
    }
  }

  /**
   * Those of all the datasource's supervisors. Where several have read a partition, a suspended one
   * counts before the terminated ones, and of those the last.
   */
  private static List<Positions> offsets(
      DruidTables tables, List<DruidSupervisor> all, String datasource) throws SQLException {
    List<DruidSupervisor> own = new ArrayList<>();
    // Until Druid 34, offsets are kept under the datasource's name, whatever the supervisor's id.
    if (all.stream().noneMatch(each -> each.id().equals(datasource))) {
      own.add(new DruidSupervisor(datasource, datasource, DruidSupervisor.State.TERMINATED));
    }
    all.stream().filter(each -> each.datasource().equals(datasource)).forEach(own::add);
    Map<String, Positions> terminated = new TreeMap<>();
    Map<String, Positions> suspended = new TreeMap<>();
    for (DruidSupervisor supervisor : own) {
      for (JsonNode metadata : tables.commitMetadata(supervisor.id())) {
        for (Positions each : positions(metadata)) {
          if (supervisor.feeds(datasource)) {
            suspended.merge(each.topic(), each, Adoption::agreeing);
          } else {
            terminated.merge(each.topic(), each, Positions::updatedBy);
          }
        }
      }
    }
    suspended.forEach((topic, each) -> terminated.merge(topic, each, Positions::updatedBy));
    return List.copyOf(terminated.values());
  }

  private static Positions agreeing(Positions one, Positions other) {
    if (!Maps.difference(one.offsets(), other.offsets()).entriesDiffering().isEmpty()) {
      throw new RefusedUpdateException(
          "two of Druid's supervisors have read the topic %s, to the offsets %s and %s; terminate the one that should not count"
              .formatted(one.topic(), one.offsets(), other.offsets()));
    }
    return one.updatedBy(other);
  }

  /** A supervisor of several topics names a partition {@code topic:number}. */
  private static List<Positions> positions(JsonNode metadata) {
    if (!metadata.path("type").asText().equals("kafka")) {
      return List.of();
    }
    JsonNode partitions = metadata.path("partitions");
    String stream = partitions.path("stream").asText(partitions.path("topic").asText());
    JsonNode offsets =
        partitions.has("partitionSequenceNumberMap")
            ? partitions.get("partitionSequenceNumberMap")
            : partitions.path("partitionOffsetMap");
    Map<String, Map<Integer, Long>> byTopic = new TreeMap<>();
    for (Map.Entry<String, JsonNode> each : offsets.properties()) {
      int colon = each.getKey().lastIndexOf(':');
      byTopic
          .computeIfAbsent(
              colon < 0 ? stream : each.getKey().substring(0, colon), topic -> new TreeMap<>())
          .put(Integer.parseInt(each.getKey().substring(colon + 1)), each.getValue().asLong());
    }
    return byTopic.entrySet().stream()
        .map(each -> new Positions(each.getKey(), null, each.getValue()))
        .toList();
  }

  /** As in Druid, a version that lacks one of its core partitions is not served. */
  private static List<Segment> segments(Map<String, SegmentPayload> used) {
    used.forEach(
        (id, payload) -> {
          if (payload.millraceCommit() != null) {
            throw new RefusedUpdateException(
                "Millrace wrote "
                    + id
                    + "; point this fleet at that deep storage, and run `millrace catalog rebuild`");
          }
          if (!Catalog.isTime(payload.version()) || payload.partition() > Segment.MAX_PARTITION) {
            throw new RefusedUpdateException(
                id
                    + " was written under a segment lock, or its version is not a time; compact it in Druid first");
          }
        });
    List<Segment> segments = new ArrayList<>();
    for (Collection<Map.Entry<String, SegmentPayload>> chunk :
        Multimaps.index(
                used.entrySet(), each -> each.getValue().interval() + each.getValue().version())
            .asMap()
            .values()) {
      int core = chunk.stream().mapToInt(each -> each.getValue().corePartitions()).max().orElse(0);
      if (chunk.stream().filter(each -> each.getValue().partition() < core).count() == core) {
        chunk.forEach(each -> segments.add(each.getValue().adopted(each.getKey())));
      }
    }
    return segments;
  }
}
