package io.millrace.control;

import com.google.common.collect.Maps;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Positions;
import io.millrace.catalog.Watermark;
import io.millrace.columns.Interval;
import io.millrace.control.SupervisorStatus.ActiveTask;
import io.millrace.control.SupervisorStatus.Payload;
import io.millrace.control.SupervisorStatus.RecentError;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import jakarta.inject.Singleton;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Works out how streams stand. */
@Singleton
public final class SupervisorStatuses {
  private final Specs specs;
  private final Clock clock;
  private final Rates rates;
  private final StreamOffsets offsets;
  private final StreamProblems problems;
  private final Ledgers ledgers;
  private final Catalogs catalogs;

  public SupervisorStatuses(
      Specs specs,
      Clock clock,
      Rates rates,
      StreamOffsets offsets,
      StreamProblems problems,
      Ledgers ledgers,
      Catalogs catalogs) {
    this.specs = specs;
    this.clock = clock;
    this.rates = rates;
    this.offsets = offsets;
    this.problems = problems;
    this.ledgers = ledgers;
    this.catalogs = catalogs;
  }

  SupervisorStatus of(StreamSpec stream) {
    String datasource = stream.id().datasource();
    Source source = specs.source(stream);
    String now = Interval.iso(clock.millis());
    Map<TopicPartition, StreamOffsets.Place> found = places(stream);
    Map<String, StreamOffsets.Place> places = new LinkedHashMap<>();
    found.forEach((partition, place) -> places.put(key(source, partition), place));
    Map<String, Long> lag = Maps.transformValues(places, StreamOffsets.Place::lag);
    List<RecentError> errors =
        problems.of(stream).stream().map(problem -> new RecentError(now, problem)).toList();
    String state =
        stream.suspended() ? "SUSPENDED" : errors.isEmpty() ? "RUNNING" : "UNHEALTHY_SUPERVISOR";
    Standpoint published = published(datasource);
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
                    SupervisorStatus.taskId(stream),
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
            published.watermark.mark(),
            ledgers.liveReplicas(datasource)));
  }

  Map<String, Rates.PerSecond> rates(StreamSpec stream) {
    return rates.of(stream.id());
  }

  /** Druid's name for a partition. */
  static String key(Source source, TopicPartition partition) {
    return (source instanceof Source.Kafka kafka && kafka.isPattern()
            ? partition.topic() + ":"
            : "")
        + partition.partition();
  }

  /** The status must be had while another cluster is down, since that is when it is needed. */
  private Map<TopicPartition, StreamOffsets.Place> places(StreamSpec stream) {
    try {
      return offsets.places(List.of(stream)).getOrDefault(stream.id(), Map.of());
    } catch (KafkaException e) {
      if (stream.relayed()) {
        return Map.of();
      }
      throw e;
    }
  }

  /** The same goes for deep storage. */
  private Standpoint published(String datasource) {
    try {
      return catalogs.latest(
          datasource, catalog -> new Standpoint(catalog.positions(), catalog.watermark()));
    } catch (UncheckedIOException e) {
      return new Standpoint(List.of(), Watermark.NONE);
    }
  }

  private record Standpoint(List<Positions> positions, Watermark watermark) {}
}
