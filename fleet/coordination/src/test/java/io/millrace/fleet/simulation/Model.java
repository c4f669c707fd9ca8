package io.millrace.fleet.simulation;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Manifest;
import io.millrace.catalog.Positions;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.PipelineId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What users have asked for, and which events should be visible after each commit. It knows nothing
 * of files, epochs or versions.
 */
final class Model {
  private final List<Event> events = new ArrayList<>();
  private final Map<PipelineId, Load> loads = new HashMap<>();
  private final Map<PipelineId, CatalogUpdate> tasks = new HashMap<>();
  private final Map<String, Datasource> datasources = new HashMap<>();

  /** A job. */
  private static final class Load {
    private final List<List<Event>> splits = new ArrayList<>();
    private boolean appends;
    private Set<Event> visibleAtStart;
    private int eventsWhenPlanned;
  }

  private record Effect(Set<Event> added, Set<Event> hidden) {}

  private static final class Datasource {
    private final Set<Event> visible = new HashSet<>();
    private final Map<Long, Effect> effects = new HashMap<>();
    private final Map<Integer, Long> offsets = new HashMap<>();
    private final Set<String> committedJobs = new HashSet<>();
  }

  /** Every event so far, by number. */
  List<Event> events() {
    return events;
  }

  void produce(PipelineId stream, int partition, Interval hour) {
    events.add(new Event(events.size(), stream, hour, partition, topic(stream, partition).size()));
  }

  List<Event> topic(PipelineId stream, int partition) {
    return events.stream()
        .filter(each -> each.partition() == partition && each.pipeline().equals(stream))
        .toList();
  }

  /** Each split has an event in each of its hours. */
  void submit(PipelineId job, boolean appends, List<List<Interval>> splits) {
    Load load = new Load();
    load.appends = appends;
    load.visibleAtStart = Set.copyOf(of(job.datasource()).visible);
    for (List<Interval> hours : splits) {
      int first = events.size();
      hours.forEach(hour -> events.add(new Event(events.size(), job, hour, 0, 0)));
      load.splits.add(List.copyOf(events.subList(first, events.size())));
    }
    loads.put(job, load);
  }

  void submit(PipelineId task, CatalogUpdate update) {
    tasks.put(task, update);
  }

  void planned(PipelineId job) {
    loads.get(job).eventsWhenPlanned = events.size();
  }

  List<List<Event>> splitsOf(PipelineId job) {
    return loads.get(job).splits;
  }

  boolean appends(PipelineId job) {
    return loads.get(job).appends;
  }

  boolean hasCommitted(PipelineId job) {
    return of(job.datasource()).committedJobs.contains(job.job());
  }

  /** How many of a stream's events have been committed. */
  long committed(String datasource) {
    return of(datasource).offsets.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Takes in a datasource's next commit, and checks the events that its catalog then serves. */
  void check(Manifest commit, List<Event> served) {
    Datasource datasource = of(commit.datasource());
    PipelineId id = new PipelineId(commit.datasource(), commit.job());
    Effect effect;
    if (commit.job() == null) {
      effect = ofStream(id, commit.notes().positions());
    } else {
      assertThat(datasource.committedJobs.add(commit.job())).as("%s commits once", id).isTrue();
      effect = loads.containsKey(id) ? ofJob(id, served) : ofTask(id);
    }
    datasource.effects.put(commit.number(), effect);
    datasource.visible.removeAll(effect.hidden);
    datasource.visible.addAll(effect.added);
    if (served.size() != datasource.visible.size()
        || !datasource.visible.equals(Set.copyOf(served))) {
      assertThat(served)
          .as("commit %d of %s", commit.number(), id)
          .containsExactlyInAnyOrderElementsOf(datasource.visible);
    }
  }

  /** A stream's commit shows exactly the events before its offsets. */
  private Effect ofStream(PipelineId stream, List<Positions> positions) {
    Set<Event> added = new HashSet<>();
    for (Positions topic : positions) {
      topic
          .offsets()
          .forEach(
              (partition, next) -> {
                long from =
                    requireNonNullElse(of(stream.datasource()).offsets.put(partition, next), 0L);
                added.addAll(topic(stream, partition).subList((int) from, next.intValue()));
              });
    }
    return new Effect(added, Set.of());
  }

  /**
   * A replacement hides what its hours had when it was submitted, and keeps what was appended after
   * it was planned. What came between the two may go either way.
   */
  private Effect ofJob(PipelineId job, List<Event> served) {
    Load load = loads.get(job);
    Set<Event> added = load.splits.stream().flatMap(List::stream).collect(Collectors.toSet());
    Set<Interval> hours = added.stream().map(Event::hour).collect(Collectors.toSet());
    Set<Event> hidden = new HashSet<>();
    for (Event old : of(job.datasource()).visible) {
      boolean appendedSince =
          old.number() >= load.eventsWhenPlanned
              && (!old.pipeline().isJob() || appends(old.pipeline()));
      if (!load.appends
          && hours.contains(old.hour())
          && !appendedSince
          && (load.visibleAtStart.contains(old) || !served.contains(old))) {
        hidden.add(old);
      }
    }
    return new Effect(added, hidden);
  }

  private Effect ofTask(PipelineId task) {
    Datasource datasource = of(task.datasource());
    if (tasks.get(task) instanceof CatalogUpdate.Drop drop) {
      return new Effect(
          Set.of(),
          Set.copyOf(
              Sets.filter(
                  datasource.visible, each -> each.hour().equals(drop.choice().interval()))));
    }
    if (tasks.get(task) instanceof CatalogUpdate.Rollback rollback) {
      Effect undone = datasource.effects.remove(rollback.change());
      return new Effect(undone.hidden, undone.added);
    }
    return new Effect(Set.of(), Set.of());
  }

  private Datasource of(String name) {
    return datasources.computeIfAbsent(name, same -> new Datasource());
  }
}
