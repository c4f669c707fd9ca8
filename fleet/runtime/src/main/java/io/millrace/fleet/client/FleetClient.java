package io.millrace.fleet.client;

import static java.util.Objects.requireNonNull;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.columns.Json;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.ConditionalWriter;
import io.millrace.fleet.kafka.Precondition;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.Compressed;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Frame;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.protocol.Topic;
import java.time.Clock;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steers a fleet's pipelines, and reads how they are doing. It talks only to the broker. */
public final class FleetClient {
  private final Broker broker;
  private final Topics topics;
  private final Specs specs;
  private final Table<PipelineState> states;
  private final Table<MaintenanceTask> tasks;
  private final ConditionalWriter conditional;
  private final Clock clock;

  public FleetClient(
      Broker broker,
      Topics topics,
      Specs specs,
      Table<PipelineState> states,
      Table<MaintenanceTask> tasks,
      ConditionalWriter conditional,
      Clock clock) {
    this.broker = broker;
    this.topics = topics;
    this.specs = specs;
    this.states = states;
    this.tasks = tasks;
    this.conditional = conditional;
    this.clock = clock;
  }

  /** Returns the stream as it now is. Submitting its spec again also resumes it. */
  public StreamSpec setState(StreamSpec stream, StreamSpec.State state) {
    StreamSpec changed = stream.in(state, clock.millis());
    send(changed);
    return changed;
  }

  /** Fails a job, unless it has already committed. */
  public void cancel(PipelineId job, String reason) {
    report(new Report.Failed(job, Counts.NONE, reason));
  }

  public PipelineId start(MaintenanceTask task) {
    return start(task, null);
  }

  public PipelineId start(MaintenanceTask task, @Nullable Precondition precondition) {
    write(Topic.CHORES, task.id(), Json.write(task), precondition);
    tasks.refreshFully();
    return task.id();
  }

  /** Hands an update to the catalog. */
  public void propose(PipelineId id, CatalogUpdate update) {
    report(new Report.Proposed(id, Counts.NONE), Compressed.write(update));
  }

  public void report(Report report, byte... payload) {
    broker.send(
        topics.name(Topic.REPORTS), Map.of(report.id().key(), Frame.encode(report, payload)));
  }

  public PipelineState state(PipelineId id) {
    return states.refresh().getOrDefault(id.key(), PipelineState.empty(id));
  }

  /** See {@link PipelineState#latest}. */
  public PipelineState latestAttempt(PipelineId job) {
    return PipelineState.latest(job, states.refresh());
  }

  /** The replays of a datasource that have not ended, oldest first. */
  public List<PipelineId> runningReplays(String datasource) {
    return specs.refresh().stream()
        .filter(each -> each.id().isReplay() && each.id().datasource().equals(datasource))
        .sorted(Comparator.comparingLong(StoredSpec::time).thenComparing(each -> each.id().key()))
        .map(StoredSpec::id)
        .filter(id -> !requireNonNull(state(id).job()).isOver())
        .toList();
  }

  /** The state of every submitted pipeline that matches. */
  public List<PipelineState> states(Predicate<StoredSpec> wanted) {
    Collection<StoredSpec> stored = specs.refresh();
    Map<String, PipelineState> pipelines = states.refresh();
    return stored.stream()
        .filter(wanted)
        .map(each -> pipelines.getOrDefault(each.id().key(), PipelineState.empty(each.id())))
        .toList();
  }

  /** What the ledgers add up: the pipelines of streams, of jobs, and of the forgotten jobs. */
  public List<PipelineState> ledgerStates() {
    List<PipelineState> submitted = states(any -> true);
    Set<String> datasources =
        submitted.stream().map(each -> each.id().datasource()).collect(Collectors.toSet());
    return Stream.concat(
            states.values().values().stream()
                .filter(
                    each -> each.holdsForgotten() && datasources.contains(each.id().datasource())),
            submitted.stream())
        .toList();
  }

  public Optional<Ledger> ledger(String datasource) {
    List<PipelineState> pipelines =
        ledgerStates().stream().filter(each -> each.id().datasource().equals(datasource)).toList();
    return pipelines.isEmpty() ? Optional.empty() : Optional.of(Ledger.ofDatasource(pipelines));
  }

  /** Puts a spec in force as it is. */
  public void send(StoredSpec spec) {
    send(spec, null);
  }

  /** It returns once no open transaction hides the spec from those who read it. */
  public void send(StoredSpec spec, @Nullable Precondition precondition) {
    write(Topic.SPECS, spec.id(), Frame.encode(spec), precondition);
    specs.refreshFully();
  }

  private void write(
      Topic topic, PipelineId id, byte[] value, @Nullable Precondition precondition) {
    if (precondition == null) {
      broker.send(topics.name(topic), Map.of(id.key(), value));
      return;
    }
    Runnable check =
        () -> {
          specs.refreshFully();
          tasks.refreshFully();
          precondition.check().run();
        };
    conditional.write(
        topics.name(topic), id.key(), value, new Precondition(precondition.subject(), check));
  }
}
