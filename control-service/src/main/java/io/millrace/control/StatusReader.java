package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Multimaps;
import io.millrace.fleet.client.SharedStatus;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.ledger.Lag;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.StreamSpec;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Puts together how the whole fleet stands. */
@Singleton
public final class StatusReader {
  private final Ledgers ledgers;
  private final Clock clock;
  private final Lags lags;
  private final Specs specs;
  private final SharedStatus sharedStatus;
  private final History history;
  private final StageGroups groups;

  StatusReader(
      Ledgers ledgers,
      Clock clock,
      Lags lags,
      Specs specs,
      SharedStatus sharedStatus,
      History history,
      StageGroups groups) {
    this.ledgers = ledgers;
    this.clock = clock;
    this.lags = lags;
    this.specs = specs;
    this.sharedStatus = sharedStatus;
    this.history = history;
    this.groups = groups;
  }

  FleetStatus read() {
    List<PipelineState> states = ledgers.states();
    history.add(states, clock.millis());
    Map<String, Lag> behind = lags.byDatasource();
    List<FleetStatus.Datasource> datasources = new ArrayList<>();
    new TreeMap<>(Multimaps.index(states, state -> state.id().datasource()).asMap())
        .forEach(
            (name, own) ->
                datasources.add(
                    new FleetStatus.Datasource(
                        name,
                        state(specs.knownStream(name), own),
                        history.rate(name),
                        behind.getOrDefault(name, Lag.NONE).parser(),
                        ledgers.of(name, own))));
    List<FleetStatus.Stage> stages =
        new StageMeter(groups::replicas, history, states)
            .stages(behind.values().stream().mapToLong(Lag::parser).sum());
    List<String> problems = sharedStatus.current(subject -> true);
    LiveStatus live = ledgers.live();
    return new FleetStatus(
        stages,
        live,
        history.rate(Counter.STORED),
        datasources,
        problems,
        FleetStatus.Advice.of(stages, groups.mostReplicas(), !problems.isEmpty()).with(live));
  }

  /** A datasource's state in a word. */
  static String state(Optional<StreamSpec> stream, Collection<PipelineState> states) {
    if (stream.isPresent() && !stream.get().terminated()) {
      return stream.get().suspended() ? "suspended" : "streaming";
    }
    List<Job> jobs = states.stream().map(PipelineState::job).filter(Objects::nonNull).toList();
    if (jobs.stream().anyMatch(job -> !job.isOver())) {
      return "loading";
    }
    return jobs.stream()
            .max(Comparator.comparingLong(job -> requireNonNullElse(job.endedAt(), Long.MAX_VALUE)))
            .map(Job::failure)
            .isPresent()
        ? "failed"
        : "idle";
  }
}
