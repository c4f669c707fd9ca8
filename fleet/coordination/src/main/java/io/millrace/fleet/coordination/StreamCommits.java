package io.millrace.fleet.coordination;

import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.OpenSegment;
import io.millrace.fleet.protocol.EpochId;
import io.millrace.fleet.protocol.OffsetRange;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.protocol.Report;
import io.millrace.fleet.stage.StageContext;
import io.millrace.fleet.stage.StreamPolicies;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Moves streams on: opens and ends their epochs, and commits those that are complete. */
final class StreamCommits {
  /** Druid queries each one by itself, and the coordinator's state names them all. */
  private static final int MAX_OPEN_SEGMENTS = 500;

  private final Committer committer;
  private final Jobs jobs;
  private final Epochs epochs;
  private final PipelineStates states;
  private final OpenEpochs open;
  private final Flusher flusher;
  private final PublishRequests requests;

  StreamCommits(
      StageContext context,
      StreamPolicies policies,
      Committer committer,
      Jobs jobs,
      Epochs epochs,
      PipelineStates states) {
    this.committer = committer;
    this.jobs = jobs;
    this.epochs = epochs;
    this.states = states;
    open = new OpenEpochs(context, policies);
    flusher = new Flusher(context, policies, epochs, open);
    requests = new PublishRequests(context, committer, epochs, open, flusher);
  }

  /** Takes in a stream's report, and returns the epoch that it tells of. */
  Optional<EpochId> apply(Report report) {
    if (report instanceof Report.Counted counted && counted.consumed() != null) {
      read(counted, counted.consumed());
      return Optional.of(new EpochId(report.id(), counted.consumed().epoch()));
    }
    if (report instanceof Report.Held held) {
      held(held);
      return Optional.of(new EpochId(report.id(), held.epoch()));
    }
    if (report instanceof Report.Publish publish) {
      publish(publish);
    }
    return Optional.empty();
  }

  void commit(PipelineState stream) {
    for (CatalogUpdate update : epochs.take(stream, requests.isWaiting(stream.id()))) {
      jobs.appended(stream.id(), update.uploads());
      committer.submit(stream.id(), update);
    }
  }

  /** Deep storage has a new commit, which the record at this offset of the reports made. */
  void written(String datasource, long offset) {
    open.committed(datasource, offset);
  }

  boolean isOpen(EpochId epoch) {
    return open.isOpen(epoch);
  }

  PipelineState.@Nullable Open openRows(PipelineId stream) {
    return open.rows(stream, epochs.uncommitted(stream));
  }

  boolean hasWork() {
    return !open.due().isEmpty() || flusher.hasWork() || requests.hasWork();
  }

  void work() {
    open.due().forEach(open::cut);
    flusher.work();
    epochs.streams().forEach(stream -> commit(states.get(stream)));
    requests.work();
  }

  private void read(Report.Counted report, OffsetRange consumed) {
    PipelineId stream = report.id();
    List<OpenSegment.Key> begun = epochs.read(report, consumed);
    if (!begun.isEmpty()) {
      committer.submit(stream, new CatalogUpdate.Allot(begun));
      begun.forEach(key -> open.opened(stream, key));
    }
    UncommittedOffsets uncommitted = epochs.uncommitted(stream);
    for (long epoch : uncommitted.opened()) {
      if (uncommitted.holdsUp(epoch)
          || uncommitted.open(epoch).segments().size() > MAX_OPEN_SEGMENTS) {
        open.cut(new EpochId(stream, epoch));
      }
    }
  }

  private void held(Report.Held report) {
    EpochId epoch = new EpochId(report.id(), report.epoch());
    epochs.held(report);
    if (!report.files().isEmpty()) {
      // No realtime server has these rows, which were too scattered to be cut into segments at
      // once.
      open.cut(epoch);
    }
    if (!report.rejects().isEmpty() && open.isOpen(epoch)) {
      epochs.takeRejects(epoch).ifPresent(update -> committer.submit(report.id(), update));
    }
  }

  private void publish(Report.Publish request) {
    if (request.openEpoch() != null) {
      open.cut(new EpochId(request.id(), request.openEpoch()));
    } else {
      requests.take(request.id(), request.ticket());
    }
  }
}
