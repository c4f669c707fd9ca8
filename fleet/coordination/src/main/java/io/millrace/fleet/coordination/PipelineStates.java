package io.millrace.fleet.coordination;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import io.millrace.fleet.protocol.Job;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.protocol.Topic;
import io.millrace.fleet.stage.PrefixedStore;
import io.millrace.fleet.stage.StageContext;
import io.millrace.ingest.Findings;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The state of each of a coordinator's pipelines. The ledger topic gets a copy of every change. */
final class PipelineStates {
  private final StageContext context;
  private final PrefixedStore<PipelineState> store;
  private final Map<PipelineId, PipelineState> underWay = new LinkedHashMap<>();

  PipelineStates(StageContext context) {
    this.context = context;
    store = context.store("account", PipelineState.class);
    store.forEach("", this::track);
  }

  PipelineState get(PipelineId id) {
    return underWay.containsKey(id)
        ? underWay.get(id)
        : requireNonNullElse(store.get(id.key()), PipelineState.empty(id));
  }

  boolean has(PipelineId id) {
    return store.get(id.key()) != null;
  }

  /** The jobs that have not ended, and the streams that have events between two stages. */
  Collection<PipelineState> underWay() {
    return underWay.values();
  }

  List<PipelineState> runningJobs(String datasource) {
    return underWay.values().stream()
        .filter(each -> each.job() != null && each.id().datasource().equals(datasource))
        .toList();
  }

  void put(PipelineState state) {
    store.put(state.id().key(), state);
    context.put(Topic.LEDGER, state.id().key(), state);
    track(state);
  }

  /**
   * Passes an ended task's counts on. The ledger keeps it without them, for the sender to delete.
   */
  void retire(Report.Retired task) {
    PipelineId id = task.id();
    PipelineState state = store.get(id.key());
    if (state == null || underWay.containsKey(id)) {
      return;
    }
    store.delete(id.key());
    context.put(Topic.LEDGER, id.key(), PipelineState.empty(id).with(requireNonNull(state.job())));
    PipelineState empty =
        id.isPull()
            ? PipelineState.empty(PipelineId.stream(id.datasource()))
            : PipelineState.ofForgotten(id.datasource());
    PipelineState heir = requireNonNullElse(store.get(empty.id().key()), empty);
    // No ledger counts a maintenance task or a failed job. Their commits pass on all the same,
    // since writers tell by the sum of those whether a catalog has changed.
    put(
        task.readInput() && !state.hasFailed()
            ? heir.plus(state.counts(), state.findings())
            : heir.plus(
                Counts.of(Counter.COMMITS_ENDED, state.counts().get(Counter.COMMITS_ENDED)),
                Findings.NONE));
  }

  private void track(PipelineState state) {
    if (state.job() == null ? state.hasBlocks() : state.job().phase() != Job.Phase.ENDED) {
      underWay.put(state.id(), state);
    } else {
      underWay.remove(state.id());
    }
  }
}
