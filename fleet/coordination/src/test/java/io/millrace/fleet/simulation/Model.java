package io.millrace.fleet.simulation;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What users have asked for, and which events should be visible, and which rejected, after each
 * commit. It knows nothing of files, epochs or versions.
 */
final class Model {
  private final List<Event> events = new ArrayList<>();
  private final Map<PipelineId, SimulatedJob> jobs = new HashMap<>();
  private final Map<PipelineId, Set<Event>> visibleWhenSubmitted = new HashMap<>();
  private final Map<PipelineId, Integer> eventsWhenPlanned = new HashMap<>();
  private final Map<PipelineId, CatalogUpdate> tasks = new HashMap<>();
  private final Map<String, Datasource> datasources = new HashMap<>();

  /** What a commit does to a set of events. */
  private record Swap(Set<Event> out, Set<Event> in) {
    static final Swap NONE = new Swap(Set.of(), Set.of());

    Swap reversed() {
      return new Swap(in, out);
    }

    void applyTo(Set<Event> events) {
      events.removeAll(out);
      events.addAll(in);
    }
  }

  private record Effect(Swap visible, Swap rejected) {
    static final Effect NONE = new Effect(Swap.NONE, Swap.NONE);
  }

  private static final class Datasource {
    private final Set<Event> visible = new HashSet<>();
    private final Set<Event> rejected = new HashSet<>();
    private final Set<Event> rejectedByStream = new HashSet<>();
    private final Map<Long, Effect> effects = new HashMap<>();
    private final Map<Integer, Long> offsets = new HashMap<>();
    private final Map<String, Boolean> committedJobs = new HashMap<>();
  }

  /** Every event so far, by number. */
  List<Event> events() {
    return events;
  }

  Event newEvent(PipelineId pipeline, int partition, Interval hour) {
    events.add(
        new Event(events.size(), pipeline, hour, partition, topic(pipeline, partition).size()));
    return Iterables.getLast(events);
  }

  List<Event> topic(PipelineId stream, int partition) {
    return events.stream()
        .filter(each -> each.partition() == partition && each.pipeline().equals(stream))
        .toList();
  }

  void submit(SimulatedJob job) {
    jobs.put(job.id(), job);
    visibleWhenSubmitted.put(job.id(), Set.copyOf(of(job.id().datasource()).visible));
  }

  void submit(PipelineId task, CatalogUpdate update) {
    tasks.put(task, update);
  }

  void planned(PipelineId job) {
    eventsWhenPlanned.put(job, events.size());
  }

  @Nullable SimulatedJob job(PipelineId id) {
    return jobs.get(id);
  }

  /** Whether a job or a task has made a commit, other than to list why it failed. */
  boolean hasCommitted(PipelineId job) {
    return of(job.datasource()).committedJobs.getOrDefault(job.job(), false);
  }

  /** How many of a stream's events have been committed. */
  long committed(String datasource) {
    return of(datasource).offsets.values().stream().mapToLong(Long::longValue).sum();
  }

  /** Takes in a datasource's next commit, and checks the events that its catalog then has. */
  void check(Manifest commit, boolean ofFailedJob, List<Event> served, List<Event> rejected) {
    Datasource datasource = of(commit.datasource());
    PipelineId id = new PipelineId(commit.datasource(), commit.job());
    Effect effect;
    if (commit.job() == null) {
      effect = ofStream(id, commit.notes().positions(), rejected);
    } else {
      assertThat(datasource.committedJobs.put(commit.job(), !ofFailedJob))
          .as("an earlier commit of %s", id)
          .isNull();
      effect =
          ofFailedJob
              ? Effect.NONE
              : jobs.containsKey(id) ? ofJob(jobs.get(id), served) : ofTask(id);
    }
    datasource.effects.put(commit.number(), effect);
    effect.visible.applyTo(datasource.visible);
    effect.rejected.applyTo(datasource.rejected);
    requireSame(served, datasource.visible, "visible", commit);
    requireSame(rejected, datasource.rejected, "rejected", commit);
    assertThat(Sets.intersection(datasource.visible, datasource.rejected))
        .as("events both visible and rejected")
        .isEmpty();
  }

  private static void requireSame(
      List<Event> found, Set<Event> expected, String what, Manifest commit) {
    if (found.size() != expected.size() || !expected.equals(Set.copyOf(found))) {
      assertThat(found)
          .as(
              "the events %s after commit %d of %s, by %s",
              what, commit.number(), commit.datasource(), commit.job())
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /**
   * A stream's commit has exactly the events before its offsets, but its rejects may come ahead of
   * those.
   */
  private Effect ofStream(PipelineId stream, List<Positions> positions, List<Event> rejected) {
    List<Event> read = new ArrayList<>();
    for (Positions topic : positions) {
      topic
          .offsets()
          .forEach(
              (partition, next) -> {
                long from =
                    requireNonNullElse(of(stream.datasource()).offsets.put(partition, next), 0L);
                read.addAll(topic(stream, partition).subList((int) from, next.intValue()));
              });
    }
    SimulatedJob.Split parsed = SimulatedJob.Split.firstReading(read);
    List<Event> ahead =
        SimulatedJob.Split.firstReading(
                rejected.stream().filter(event -> event.pipeline().equals(stream)).toList())
            .bad();
    Set<Event> bad =
        Stream.concat(parsed.bad().stream(), ahead.stream())
            .filter(of(stream.datasource()).rejectedByStream::add)
            .collect(Collectors.toSet());
    return new Effect(new Swap(Set.of(), Set.copyOf(parsed.good())), new Swap(Set.of(), bad));
  }

  private Effect ofJob(SimulatedJob job, List<Event> served) {
    Set<Event> good = job.good();
    if (job.replayed() != null) {
      return new Effect(new Swap(Set.of(), good), new Swap(good, Set.of()));
    }
    Set<Event> hidden = job.appends() ? Set.of() : replacedBy(job, served);
    return new Effect(new Swap(hidden, good), new Swap(Set.of(), job.bad()));
  }

  /**
   * A replacement hides what its hours had when it was submitted, and keeps what was appended after
   * it was planned. What came between the two may go either way.
   */
  private Set<Event> replacedBy(SimulatedJob job, List<Event> served) {
    Set<Interval> hours = job.good().stream().map(Event::hour).collect(Collectors.toSet());
    Set<Event> hidden = new HashSet<>();
    for (Event old : of(job.id().datasource()).visible) {
      boolean appendedSince =
          old.number() >= eventsWhenPlanned.get(job.id())
              && (!old.pipeline().isJob() || jobs.get(old.pipeline()).appends());
      if (hours.contains(old.hour())
          && !appendedSince
          && (visibleWhenSubmitted.get(job.id()).contains(old) || !served.contains(old))) {
        hidden.add(old);
      }
    }
    return hidden;
  }

  private Effect ofTask(PipelineId task) {
    Datasource datasource = of(task.datasource());
    if (tasks.get(task) instanceof CatalogUpdate.Drop drop) {
      Set<Event> dropped =
          Set.copyOf(
              Sets.filter(
                  datasource.visible, each -> each.hour().equals(drop.choice().interval())));
      return new Effect(new Swap(dropped, Set.of()), Swap.NONE);
    }
    if (tasks.get(task) instanceof CatalogUpdate.Rollback rollback) {
      Effect undone = datasource.effects.remove(rollback.change());
      return new Effect(undone.visible.reversed(), undone.rejected.reversed());
    }
    return Effect.NONE;
  }

  private Datasource of(String name) {
    return datasources.computeIfAbsent(name, same -> new Datasource());
  }
}
