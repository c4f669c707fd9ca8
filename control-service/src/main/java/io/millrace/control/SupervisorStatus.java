package io.millrace.control;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.millrace.catalog.Positions;
import io.millrace.catalog.Watermark;
import io.millrace.columns.Interval;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.fleet.streams.AppSpec;
import io.millrace.pipeline.Source;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** How a stream stands, in Druid's terms. The whole fleet counts as its one task. */
public record SupervisorStatus(String id, String generationTime, Payload payload) {
  /**
   * Offsets are by partition or, for a pattern, by {@code topic:partition}. Only a stream that
   * pulls has a watermark.
   */
  public record Payload(
      String dataSource,
      String stream,
      int partitions,
      int replicas,
      List<ActiveTask> activeTasks,
      List<ActiveTask> publishingTasks,
      Map<String, Long> latestOffsets,
      Map<String, Long> minimumLag,
      long aggregateLag,
      String offsetsLastUpdated,
      boolean suspended,
      boolean healthy,
      String state,
      String detailedState,
      List<RecentError> recentErrors,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String watermark) {}

  /** Its starting offsets are those that have been published. */
  public record ActiveTask(
      String id,
      Map<String, Long> startingOffsets,
      String startTime,
      String type,
      Map<String, Long> currentOffsets,
      Map<String, Long> lag) {}

  /** A problem that some process of the fleet has now. */
  public record RecentError(String timestamp, String message) {}

  static String taskId(StoredSpec stream) {
    return "stream_" + stream.id().datasource();
  }

  static SupervisorStatus of(Fleet fleet, StoredSpec stream) {
    String datasource = stream.id().datasource();
    Source source = fleet.specs().source(stream);
    String now = Interval.iso(System.currentTimeMillis());
    Map<TopicPartition, StreamOffsets.Place> found = places(fleet, stream);
    Map<String, StreamOffsets.Place> places = new LinkedHashMap<>();
    found.forEach((partition, place) -> places.put(key(source, partition), place));
    Map<String, Long> lag = Maps.transformValues(places, StreamOffsets.Place::lag);
    List<RecentError> errors =
        problems(fleet, stream).stream().map(problem -> new RecentError(now, problem)).toList();
    String state =
        stream.suspended() ? "SUSPENDED" : errors.isEmpty() ? "RUNNING" : "UNHEALTHY_SUPERVISOR";
    Standpoint published = published(fleet, datasource);
    Map<String, Long> starts = new LinkedHashMap<>();
    for (Positions topic : published.positions) {
      topic
          .offsets()
          .forEach(
              (number, offset) -> {
                TopicPartition partition = new TopicPartition(topic.topic(), number);
                if (found.containsKey(partition)) {
                  starts.put(key(source, partition), offset);
                }
              });
    }
    List<ActiveTask> active =
        stream.suspended()
            ? List.of()
            : List.of(
                new ActiveTask(
                    taskId(stream),
                    starts,
                    Interval.iso(stream.time()),
                    "ACTIVE",
                    Maps.transformValues(places, StreamOffsets.Place::next),
                    lag));
    return new SupervisorStatus(
        datasource,
        now,
        new Payload(
            datasource,
            ((Source.Endless) source).name(),
            places.size(),
            1,
            active,
            List.of(),
            Maps.transformValues(places, StreamOffsets.Place::end),
            lag,
            StreamOffsets.lag(found),
            now,
            stream.suspended(),
            errors.isEmpty(),
            state,
            state,
            errors,
            published.watermark.mark()));
  }

  /** Druid's name for a partition. */
  static String key(Source source, TopicPartition partition) {
    return (source instanceof Source.Kafka kafka && kafka.isPattern()
            ? partition.topic() + ":"
            : "")
        + partition.partition();
  }

  /** The status must be had while another cluster is down, since that is when it is needed. */
  private static Map<TopicPartition, StreamOffsets.Place> places(Fleet fleet, StoredSpec stream) {
    try {
      return fleet.streamOffsets().places(List.of(stream)).getOrDefault(stream.id(), Map.of());
    } catch (KafkaException e) {
      if (stream.relayed()) {
        return Map.of();
      }
      throw e;
    }
  }

  private static List<String> problems(Fleet fleet, StoredSpec stream) {
    String datasource = stream.id().datasource();
    Set<String> subjects = Sets.newHashSet("publishing", "datasource " + datasource);
    fleet
        .streamTopics()
        .parsed(List.of(stream))
        .values()
        .forEach(topic -> subjects.add(AppSpec.streamName(datasource, topic.name())));
    return fleet
        .notices()
        .current(
            subject ->
                subjects.contains(subject)
                    || subject.equals(FleetStorage.SUBJECT)
                    || subject.endsWith(" of " + datasource));
  }

  /** The same goes for deep storage. */
  private static Standpoint published(Fleet fleet, String datasource) {
    try {
      return fleet
          .catalogs()
          .latest(datasource, catalog -> new Standpoint(catalog.positions(), catalog.watermark()));
    } catch (UncheckedIOException e) {
      return new Standpoint(List.of(), Watermark.NONE);
    }
  }

  private record Standpoint(List<Positions> positions, Watermark watermark) {}
}
